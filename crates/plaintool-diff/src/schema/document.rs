//! One whole schema: takes its parts apart into shapes, within a budget.

use std::cell::{OnceCell, RefCell};
use std::ptr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use plaintool_schema::ValueExt;
use plaintool_schema::{Resolver, pointer::escape};
use serde_json::Value;

use super::budget::{Budget, TooComplex};
use super::kind::{Kind, Kinds};
use super::shape::{Rule, Shape};
use super::tree::{descendants, equal_but_for_text};

const MOST_ALTERNATIVES: usize = 2_000;
/// How far into two variants to look for a member that tells them apart.
const DEEPEST_TAG: usize = 2;

pub(super) type Shapes<'a> = Rc<[Rc<Shape<'a>>]>;
/// What identifies a node: where its schemas are.
pub(super) type Address = Vec<*const Value>;

/// A shape in the making.
#[derive(Clone, Default)]
struct Draft<'a> {
    layers: Vec<&'a Value>,
    opaque: Vec<Rule<'a>>,
}

enum Place<'a> {
    Key(&'a str),
    Index(usize),
}

pub(super) struct Document<'a> {
    pub root: &'a Value,
    pub budget: &'a Budget,
    resolver: Resolver<'a>,
    shapes: RefCell<HashMap<Address, Shapes<'a>>>,
    /// For each `oneOf`, whether no value can match two of its branches.
    exclusive: RefCell<HashMap<*const Value, bool>>,
    /// For each value, the one that holds it, and at which position.
    parents: OnceCell<HashMap<*const Value, (&'a Value, Place<'a>)>>,
}

pub(super) fn address(node: &[&Value]) -> Address {
    node.iter().map(|schema| ptr::from_ref(*schema)).collect()
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Value, budget: &'a Budget) -> Self {
        Self {
            root,
            budget,
            resolver: Resolver::new(root),
            shapes: RefCell::default(),
            exclusive: RefCell::default(),
            parents: OnceCell::new(),
        }
    }

    /// The node as a union: a value satisfies it when it satisfies one of these.
    pub fn shapes(&self, node: &[&'a Value]) -> Result<Shapes<'a>, TooComplex> {
        if let Some(shapes) = self.shapes.borrow().get(&address(node)) {
            return Ok(Rc::clone(shapes));
        }
        let mut drafts = vec![Draft::default()];
        for schema in node {
            drafts = self.product(&drafts, &self.expand(schema, &mut Vec::new())?)?;
        }
        let shapes: Shapes = (drafts.into_iter())
            .map(|draft| Rc::new(Shape::new(draft.layers, draft.opaque)))
            .filter(|shape| shape.kinds != Kinds::NONE)
            .collect();
        (self.shapes.borrow_mut()).insert(address(node), Rc::clone(&shapes));
        Ok(shapes)
    }

    fn expand(&self, schema: &'a Value, open: &mut Address) -> Result<Vec<Draft<'a>>, TooComplex> {
        if *schema == false {
            return Ok(Vec::new());
        }
        if open.contains(&ptr::from_ref(schema)) {
            return Err(TooComplex::Circular);
        }
        open.push(schema);
        let drafts = self.budget.descend(|| self.combine(schema, open));
        open.pop();
        drafts
    }

    fn combine(&self, schema: &'a Value, open: &mut Address) -> Result<Vec<Draft<'a>>, TooComplex> {
        let mut own = Draft::default();
        own.layers.push(schema);
        let mut parts: Vec<&Value> = schema["allOf"].items().iter().collect();
        if let Some(rule) = Rule::of(schema, "$ref") {
            match self.resolver.follow(schema) {
                Some(target) => parts.insert(0, target),
                None => own.opaque.push(rule),
            }
        }
        let mut drafts = vec![own];
        for part in parts {
            drafts = self.product(&drafts, &self.expand(part, open)?)?;
        }
        for rule in ["anyOf", "oneOf"]
            .into_iter()
            .filter_map(|own| Rule::of(schema, own))
        {
            let mut branches = Vec::new();
            for branch in rule.value.items() {
                branches.extend(self.expand(branch, open)?);
            }
            // `oneOf` is `anyOf` as long as no value matches two branches.
            if rule.keyword == "oneOf" && !self.is_exclusive(rule.value)? {
                drafts.iter_mut().for_each(|draft| draft.opaque.push(rule));
            }
            drafts = self.product(&drafts, &branches)?;
        }
        Ok(drafts)
    }

    fn product(
        &self,
        left: &[Draft<'a>],
        right: &[Draft<'a>],
    ) -> Result<Vec<Draft<'a>>, TooComplex> {
        if left.len() * right.len() > MOST_ALTERNATIVES {
            return Err(TooComplex::Exploding);
        }
        let pairs = left
            .iter()
            .flat_map(|left| right.iter().map(move |right| (left, right)));
        pairs
            .map(|(left, right)| {
                self.budget.spend(left.layers.len() + right.layers.len())?;
                Ok(Draft {
                    layers: [&left.layers[..], &right.layers].concat(),
                    opaque: [&left.opaque[..], &right.opaque].concat(),
                })
            })
            .collect()
    }

    fn is_exclusive(&self, branches: &'a Value) -> Result<bool, TooComplex> {
        if let Some(&known) = self.exclusive.borrow().get(&ptr::from_ref(branches)) {
            return Ok(known);
        }
        // A recursive union meets itself on the way. Only its opaque rules depend on the answer, and
        // "no" can only make a comparison more careful.
        self.exclusive.borrow_mut().insert(branches, false);
        let shapes = branches.items().iter().map(|branch| self.shapes(&[branch]));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        for (at, left) in shapes.iter().enumerate() {
            for right in &shapes[..at] {
                if !self.are_disjoint(left, right, DEEPEST_TAG)? {
                    return Ok(false);
                }
            }
        }
        self.exclusive.borrow_mut().insert(branches, true);
        // Forget the shapes that were made on the careful assumption.
        let is_stale =
            |shape: &Rc<Shape>| shape.opaque.iter().any(|own| ptr::eq(own.value, branches));
        let mut cache = self.shapes.borrow_mut();
        self.budget.spend(cache.len() / 16)?;
        cache.retain(|_, shapes| !shapes.iter().any(is_stale));
        Ok(true)
    }

    /// Whether it is certain that no value satisfies both.
    fn are_disjoint(
        &self,
        left: &Shapes<'a>,
        right: &Shapes<'a>,
        depth: usize,
    ) -> Result<bool, TooComplex> {
        for (left, right) in left
            .iter()
            .flat_map(|left| right.iter().map(move |right| (left, right)))
        {
            self.budget.spend(1)?;
            let shared = left.kinds & right.kinds;
            let are_apart = match (&left.values, &right.values) {
                _ if shared == Kinds::NONE => true,
                (Some(left), Some(right)) => !left.list.iter().any(|value| right.has(value)),
                _ if shared == Kind::Object.into() && depth > 0 => {
                    self.differ_in_a_member(left, right, depth - 1)?
                }
                _ => false,
            };
            if !are_apart {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn differ_in_a_member(
        &self,
        left: &Shape<'a>,
        right: &Shape<'a>,
        depth: usize,
    ) -> Result<bool, TooComplex> {
        for (name, _) in left.required().chain(right.required()) {
            let [left, right] = [left, right].map(|shape| self.shapes(&shape.member(Some(name))));
            if self.are_disjoint(&left?, &right?, depth)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a part of this schema certainly means the same as a part of another: they differ
    /// only in their text, and so does everything that they refer to.
    pub fn means_the_same(
        &self,
        own: &'a Value,
        other: &Self,
        its: &'a Value,
    ) -> Result<bool, TooComplex> {
        let mut pending = vec![(own, its)];
        let mut followed = HashSet::default();
        while let Some((own, its)) = pending.pop() {
            if !equal_but_for_text(own, its) {
                return Ok(false);
            }
            for value in descendants(own) {
                self.budget.spend(1)?;
                if value
                    .get("$dynamicRef")
                    .or(value.get("$recursiveRef"))
                    .is_some()
                {
                    return Ok(false);
                }
                if let Some(reference) = value.text("$ref")
                    && followed.insert(reference)
                {
                    let resolvers = [&self.resolver, &other.resolver];
                    match resolvers.map(|own| own.target(reference).filter(|_| !own.has_scopes())) {
                        [Some(own), Some(its)] => pending.push((own, its)),
                        _ => return Ok(false),
                    }
                }
            }
        }
        Ok(true)
    }

    /// The JSON pointer of a value, if it is a part of this schema.
    pub fn pointer(&self, mut value: &'a Value) -> Option<String> {
        let parents = self.parents.get_or_init(|| {
            let mut parents = HashMap::default();
            for parent in descendants(self.root) {
                let members = parent.members().iter();
                let members = members.map(|(key, child)| (Place::Key(key), child));
                let items = parent
                    .items()
                    .iter()
                    .enumerate()
                    .map(|(at, child)| (Place::Index(at), child));
                parents.extend(
                    members
                        .chain(items)
                        .map(|(key, child)| (ptr::from_ref(child), (parent, key))),
                );
            }
            parents
        });
        let mut pointer = String::new();
        while !ptr::eq(value, self.root) {
            let (parent, key) = parents.get(&ptr::from_ref(value))?;
            pointer = match key {
                Place::Key(key) => format!("/{}{pointer}", escape(key)),
                Place::Index(index) => format!("/{index}{pointer}"),
            };
            value = parent;
        }
        Some(pointer)
    }
}
