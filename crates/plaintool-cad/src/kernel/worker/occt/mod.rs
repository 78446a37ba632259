//! The only module that knows the `occt-wasm` crate.

mod cache;
mod exchange;
mod integrals;
mod make;
mod placed;
mod query;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(crate) use cache::Cache;
pub(crate) use make::{Boolean, History};
use occt_wasm::wasmtime::{Module, StoreLimitsBuilder};
use occt_wasm::{OcctError, OcctKernel, OcctResult, ShapeHandle};
pub(crate) use placed::Named;
pub(crate) use query::Level;

use crate::kernel::protocol::{Cause, Failure, Outcome};

/// The most memory that the kernel may use. WebAssembly can address twice as much.
const MEMORY_LIMIT: usize = 2 << 30;

/// Identifies a face, an edge or a vertex for as long as a shape holds it.
pub(crate) type Key = i32;

/// The modulus of the keys in histories and meshes, and so of every face's key.
const KEY_BOUND: i32 = i32::MAX;

/// An edge's key as a history gives it. Elsewhere it keeps all 32 bits, since edges are many and
/// two must not share one.
pub(crate) fn in_history(key: Key) -> Key {
    (key.cast_unsigned() % KEY_BOUND.cast_unsigned()).cast_signed()
}

/// A shape in the kernel, which is released after the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Shape(Rc<Owned>);

struct Owned {
    handle: ShapeHandle,
    dropped: Rc<RefCell<Vec<ShapeHandle>>>,
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.dropped.borrow_mut().push(self.handle);
    }
}

impl Shape {
    fn handle(&self) -> ShapeHandle {
        self.0.handle
    }
}

fn handles<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Vec<ShapeHandle> {
    shapes.into_iter().map(Shape::handle).collect()
}

/// A running geometry kernel.
pub(crate) struct Occt {
    kernel: RefCell<OcctKernel>,
    dropped: Rc<RefCell<Vec<ShapeHandle>>>,
    busy: Cell<Duration>,
}

impl Occt {
    pub(crate) fn new(module: &Module) -> Outcome<Self> {
        let limits = StoreLimitsBuilder::new().memory_size(MEMORY_LIMIT).build();
        let kernel = RefCell::new(OcctKernel::from_module_with_limiter(module, limits)?);
        Ok(Self {
            kernel,
            dropped: Rc::default(),
            busy: Cell::default(),
        })
    }

    /// The time spent inside the kernel so far.
    pub(crate) fn busy(&self) -> Duration {
        self.busy.get()
    }

    /// Frees the shapes that have been dropped.
    pub(crate) fn collect(&self) -> Outcome<()> {
        self.call(|kernel| {
            self.dropped
                .take()
                .into_iter()
                .try_for_each(|shape| kernel.release(shape))
        })
    }

    fn call<T>(&self, operation: impl FnOnce(&mut OcctKernel) -> OcctResult<T>) -> Outcome<T> {
        let start = Instant::now();
        let result = operation(&mut self.kernel.borrow_mut());
        self.busy.set(self.busy.get() + start.elapsed());
        Ok(result?)
    }

    fn shape(
        &self,
        operation: impl FnOnce(&mut OcctKernel) -> OcctResult<ShapeHandle>,
    ) -> Outcome<Shape> {
        self.call(operation).map(|handle| self.own(handle))
    }

    fn own(&self, handle: ShapeHandle) -> Shape {
        Shape(Rc::new(Owned {
            handle,
            dropped: self.dropped.clone(),
        }))
    }
}

impl From<OcctError> for Failure {
    fn from(error: OcctError) -> Self {
        match error {
            OcctError::Operation { message, .. } => Cause::Kernel.because(message),
            OcctError::MemoryLimit { .. } => {
                Cause::Crash.because("it ran out of its 2 GiB of memory")
            }
            _ => Cause::Crash.because("it met an internal fault"),
        }
    }
}
