//! Lets a query call only functions that are known to be harmless.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use plaintool::Result;

use super::{Bound, Look};
use crate::sql::dialect::lists;
use crate::sql::syntax::{ColumnName, Origin, Tokens, Use};
use crate::sql::{Grammar, Routine};

/// Harmless where the owner chose the argument, or where it is one of [`OPEN_SETTINGS`].
const READS_SETTING: &str = "current_setting";

/// PostgreSQL's settings that tell how it reads a query and writes values.
pub(super) const OPEN_SETTINGS: &str = "
    client_encoding datestyle default_text_search_config intervalstyle lc_collate lc_ctype lc_monetary lc_numeric
    lc_time search_path server_encoding server_version server_version_num statement_timeout timezone
    transaction_isolation transaction_read_only";

/// The operators that PostgreSQL looks up for a word or a sign that is not their name.
const IMPLIED: &[(&str, &str)] = &[
    ("!=", "<>"),
    ("between", "< <= > >="),
    ("case", "="),
    ("distinct", "="),
    ("ilike", "~~* !~~*"),
    ("in", "= <>"),
    ("like", "~~ !~~"),
    ("natural", "="),
    ("nullif", "="),
    ("similar", "~ !~"),
    ("using", "="),
];

/// Who wrote the SQL.
#[derive(Clone, Copy)]
pub(super) enum Author<'a> {
    Agent,
    /// It is a view, or else a function's body, and these functions are being judged already.
    Owner(&'a [&'a Routine]),
}

/// A place where a function may be called.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Site<'a> {
    name: &'a str,
    schema: Option<&'a str>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Call,
    /// `current_setting` of a setting that is no secret.
    OpenSetting,
    Operator,
    /// PostgreSQL reads `value.f` as `f(value)`.
    FieldOfValue,
    FieldOfRow,
}

impl Look<'_> {
    /// Every function and operator that has one of these names.
    pub(in crate::sql) fn routines(
        &self,
        names: &BTreeSet<&str>,
    ) -> Result<HashMap<String, Arc<[Routine]>>> {
        let is_new = |name: &&str| !self.known.routines.lock().contains_key(*name);
        let new: Vec<_> = names.iter().copied().filter(is_new).collect();
        if !new.is_empty() {
            let mut found: HashMap<_, Vec<_>> = new
                .iter()
                .map(|name| (name.to_string(), Vec::new()))
                .collect();
            for routine in self.guard.catalog.routines(&new, self.watch)? {
                found.entry(routine.name.clone()).or_default().push(routine);
            }
            let found = found.into_iter().map(|(name, all)| (name, all.into()));
            self.known.routines.lock().extend(found);
        }
        let known = self.known.routines.lock();
        Ok(names
            .iter()
            .map(|name| (name.to_string(), Arc::clone(&known[*name])))
            .collect())
    }

    /// The name of a function that the query may call and must not.
    pub(super) fn refused_call(
        &self,
        bound: &Bound<'_>,
        author: Author<'_>,
        depth: usize,
    ) -> Result<Option<String>> {
        // A query may repeat a column for each of many tables of one name.
        let mut seen = HashSet::new();
        let sites: BTreeSet<_> = bound
            .uses
            .iter()
            .filter(|(at, used)| match used {
                Use::Column(name) => seen.insert((name, bound.outline.is_field(*at))),
                _ => true,
            })
            .filter_map(|(at, used)| site(bound, *at, used))
            .chain(implied_operators(&bound.outline.tokens))
            .collect();
        let routines = self.routines(&sites.iter().map(|site| site.name).collect())?;
        let under_way = match author {
            Author::Agent => &[],
            Author::Owner(under_way) => under_way,
        };
        for site in &sites {
            let all = &routines[site.name];
            // Outside UTF-8, PostgreSQL folds more letters than we do.
            if all.is_empty() && site.form == Form::Call && !site.name.is_ascii() {
                return Ok(Some(site.name.into()));
            }
            // A query may mean one of the engine's own by this name.
            let extends_engine =
                site.form == Form::Operator || all.iter().any(|routine| routine.is_supplied);
            let is_new =
                |routine: &&Routine| !under_way.iter().any(|other| std::ptr::eq(*other, *routine));
            let reached = all.iter().filter(|routine| site.reaches(routine, author));
            let reached: Vec<_> = reached.filter(is_new).collect();
            let chain = [under_way, &reached].concat();
            let may_read_body = extends_engine || matches!(author, Author::Owner(_));
            for routine in reached {
                let is_harmless = self.is_known_harmless(routine, site, author)?
                    || match &routine.body {
                        Some(body) if may_read_body && !routine.is_supplied => {
                            self.judge_body(body, &chain, depth + 1)?.is_ok()
                        }
                        _ => false,
                    };
                if !is_harmless {
                    return Ok(Some(site.name.into()));
                }
            }
        }
        Ok(None)
    }

    /// Whether it may be called without a look at its body.
    fn is_known_harmless(
        &self,
        routine: &Routine,
        site: &Site<'_>,
        author: Author<'_>,
    ) -> Result<bool> {
        let Routine { schema, name, .. } = routine;
        let dialect = self.guard.catalog.dialect();
        let may_read_setting = site.form == Form::OpenSetting || matches!(author, Author::Owner(_));
        Ok(self.guard.policy.allows_function(schema, name)
            || routine.is_supplied
                && (routine.is_pure
                    || lists(dialect.harmless_functions, name)
                    || (may_read_setting && name == READS_SETTING)
                    || (lists(dialect.schema_functions, name) && self.is_schema_open()?)))
    }
}

impl Site<'_> {
    fn reaches(&self, routine: &Routine, author: Author<'_>) -> bool {
        let is_found = match self.schema {
            Some(schema) => schema == routine.schema,
            // A function may have a search path of its own, and OPERATOR() may name a schema.
            None => {
                routine.is_on_path
                    || self.form == Form::Operator
                    || matches!(author, Author::Owner([_, ..]))
            }
        };
        is_found
            && match self.form {
                Form::Call | Form::OpenSetting | Form::Operator => true,
                Form::FieldOfValue => routine.takes_one,
                Form::FieldOfRow => routine.takes_one && routine.takes_row,
            }
    }
}

fn reads_open_setting(tokens: &Tokens<'_>, call: usize) -> bool {
    let name = tokens.text(call + 2).strip_prefix('\'');
    let name = name.and_then(|name| name.strip_suffix('\''));
    tokens.name(call).is_some_and(|name| name == READS_SETTING)
        && name.is_some_and(|name| lists(OPEN_SETTINGS, name))
        && tokens.is_any(call + 3, &[")", ","])
}

fn implied_operators<'a>(tokens: &'a Tokens<'a>) -> impl Iterator<Item = Site<'a>> {
    let is_used =
        move |word| tokens.is_postgres() && (0..tokens.len()).any(|at| tokens.is(at, word));
    IMPLIED
        .iter()
        .filter(move |(word, _)| is_used(word))
        .flat_map(|(_, names)| names.split(' '))
        .map(|name| Site {
            name,
            schema: None,
            form: Form::Operator,
        })
}

fn site<'a>(bound: &Bound<'_>, at: usize, used: &'a Use) -> Option<Site<'a>> {
    let is_postgres = bound.outline.tokens.dialect.grammar == Grammar::Postgres;
    let (name, schema, form) = match used {
        Use::Call { schema, name } => {
            let form = match reads_open_setting(&bound.outline.tokens, at) {
                true => Form::OpenSetting,
                false => Form::Call,
            };
            (name, schema.as_deref().filter(|_| is_postgres), form)
        }
        Use::Operator(name) => (name, None, Form::Operator),
        Use::Column(ColumnName {
            table: Some(table),
            column,
        }) if is_postgres => {
            let items = bound.named(table);
            let is_function = |item: &usize| bound.outline.items[*item].origin == Origin::Call;
            if bound.outline.is_field(at) || items.is_empty() || items.iter().any(is_function) {
                (column, None, Form::FieldOfValue)
            } else if items.iter().all(|&item| bound.shows_column(item, column)) {
                return None;
            } else {
                (column, None, Form::FieldOfRow)
            }
        }
        Use::Column(_) | Use::Star(_) => return None,
    };
    Some(Site { name, schema, form })
}
