//! The server's state, and the locks that calls hold on it.

use std::{
    any::{Any, TypeId, type_name},
    collections::BTreeSet,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};

use crate::{Context, Error, Result};

type Stored = Box<dyn Any + Send + Sync>;

/// A server's values, one of each type. Its locks do not poison, so a panic leaves them usable.
#[derive(Default)]
pub(crate) struct States {
    values: Vec<(TypeId, Arc<RwLock<Stored>>)>,
    /// The types that were given more than once.
    pub repeated: BTreeSet<&'static str>,
}

/// A function's declaration that it uses the state of one type.
#[derive(Clone)]
pub(crate) struct Need {
    id: TypeId,
    name: &'static str,
    pub access: Access,
}

/// How a function uses a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// It reads, beside other readers.
    Shared,
    /// It reads alone, since the type is not `Sync`.
    InTurn,
    /// It writes.
    Mutable,
}

/// Lets a value that is not `Sync`, such as a SQLite connection, stand behind a `RwLock`.
struct Slot<T>(T);

#[expect(unsafe_code, reason = "`std::sync::Exclusive` is not stable")]
// SAFETY: a `Held<T>` has the exclusive lock unless `T` is `Sync` (`Locks::shared` requires that),
// and is itself `Sync` only if `T` is. The other ways to the value all require `T: Sync`.
unsafe impl<T: Send> Sync for Slot<T> {}

/// The locks that a function takes. All take them in the server's order, so none can deadlock.
pub(crate) struct LockPlan(Vec<(Need, Arc<RwLock<Stored>>)>);

/// The locks that one call holds.
#[derive(Default)]
pub(crate) struct Locks {
    held: Vec<(TypeId, Guard)>,
    last_look: Option<(TypeId, LastLook)>,
}

/// Sees a value as the call leaves it, before its lock is released.
type LastLook = Box<dyn FnOnce(&Guard) + Send + Sync>;

enum Guard {
    Shared(OwnedRwLockReadGuard<Stored>),
    Exclusive(OwnedRwLockWriteGuard<Stored>),
    /// The call's context, which a function borrows in the same way.
    Context(Slot<Context>),
}

/// A locked value of type `T`.
pub(crate) struct Held<T>(Guard, Option<LastLook>, PhantomData<T>);

impl Need {
    pub fn of<T: 'static>(access: Access) -> Self {
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            access,
        }
    }
}

impl States {
    pub fn insert<T: Send + 'static>(&mut self, value: T) {
        if self.values.iter().any(|(id, _)| *id == TypeId::of::<T>()) {
            self.repeated.insert(type_name::<T>());
        }
        let stored: Stored = Box::new(Slot(value));
        self.values
            .push((TypeId::of::<T>(), Arc::new(RwLock::new(stored))));
    }

    /// What keeps these needs from being met, each with what to do about it.
    pub fn unmet(&self, needs: &[Need]) -> Vec<(String, &'static str)> {
        let problem = |(index, need): (usize, &Need)| {
            if needs[..index].iter().any(|earlier| earlier.id == need.id) {
                Some((format!("it takes `{}` twice", need.name), "take it once"))
            } else if need.id == TypeId::of::<Context>() {
                Some(("it takes the context as `&mut`".into(), "take `&Context`"))
            } else if self.values.iter().all(|(id, _)| *id != need.id) {
                Some((
                    format!(
                        "it takes `&{}`, and the server has no state of that type",
                        need.name
                    ),
                    "add `.state(…)` to the server, or take the value owned if it is an argument",
                ))
            } else {
                None
            }
        };
        needs.iter().enumerate().filter_map(problem).collect()
    }

    pub fn plan(&self, needs: &[Need]) -> LockPlan {
        let planned = self.values.iter().filter_map(|(id, lock)| {
            Some((
                needs.iter().find(|need| need.id == *id)?.clone(),
                lock.clone(),
            ))
        });
        LockPlan(planned.collect())
    }

    /// Drops each value that no call still holds, so that it can close its files and processes.
    pub fn close(&self) {
        for mut value in self
            .values
            .iter()
            .filter_map(|(_, lock)| lock.try_write().ok())
        {
            *value = Box::new(());
        }
    }
}

impl LockPlan {
    pub async fn acquire(&self) -> Locks {
        let mut held = Vec::with_capacity(self.0.len());
        for (need, lock) in &self.0 {
            let guard = match need.access {
                Access::Shared => Guard::Shared(lock.clone().read_owned().await),
                Access::InTurn | Access::Mutable => {
                    Guard::Exclusive(lock.clone().write_owned().await)
                }
            };
            held.push((need.id, guard));
        }
        Locks {
            held,
            last_look: None,
        }
    }
}

impl Locks {
    /// The value of type `T`, which is `context` if that is given.
    pub fn shared<T: Sync + 'static>(&mut self, context: Option<Context>) -> Result<Held<T>> {
        context.map_or_else(
            || self.take(false),
            |context| Ok(Held(Guard::Context(Slot(context)), None, PhantomData)),
        )
    }

    pub fn exclusive<T: 'static>(&mut self) -> Result<Held<T>> {
        self.take(true)
    }

    /// The value of type `T`, if it is locked and has not been taken.
    pub fn peek<T: Sync + 'static>(&self) -> Option<&T> {
        self.held.iter().find_map(|(_, guard)| guard.get())
    }

    /// Has `look` run when the call lets go of the value of type `T`.
    pub fn on_release<T: Sync + 'static>(&mut self, look: impl FnOnce(&T) + Send + Sync + 'static) {
        let look = |guard: &Guard| {
            if let Some(value) = guard.get() {
                look(value);
            }
        };
        self.last_look = Some((TypeId::of::<T>(), Box::new(look)));
    }

    fn take<T: 'static>(&mut self, exclusive: bool) -> Result<Held<T>> {
        let suits = |(id, guard): &(TypeId, Guard)| {
            *id == TypeId::of::<T>()
                && guard.value().is::<Slot<T>>()
                && (!exclusive || matches!(guard, Guard::Exclusive(_)))
        };
        match self.held.iter().position(suits) {
            Some(index) => {
                let (id, guard) = self.held.swap_remove(index);
                let last_look = self.last_look.take_if(|(wanted, _)| *wanted == id);
                Ok(Held(guard, last_look.map(|(_, look)| look), PhantomData))
            }
            None => Err(Error::internal(format!(
                "the state `{}` was not declared, or was already taken",
                type_name::<T>()
            ))),
        }
    }
}

impl Guard {
    fn get<T: 'static>(&self) -> Option<&T> {
        self.value().downcast_ref().map(|slot: &Slot<T>| &slot.0)
    }

    fn value(&self) -> &dyn Any {
        match self {
            Self::Shared(guard) => &***guard,
            Self::Exclusive(guard) => &***guard,
            Self::Context(context) => context,
        }
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if let Some(look) = self.1.take()
            && !std::thread::panicking()
        {
            look(&self.0);
        }
    }
}

impl<T: 'static> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
            .get()
            .expect("the type was checked when the lock was taken")
    }
}

impl<T: 'static> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        match &mut self.0 {
            Guard::Exclusive(guard) => {
                let slot: Option<&mut Slot<T>> = guard.downcast_mut();
                &mut slot
                    .expect("the type was checked when the lock was taken")
                    .0
            }
            _ => unreachable!("only `Locks::exclusive` hands out a mutable value"),
        }
    }
}
