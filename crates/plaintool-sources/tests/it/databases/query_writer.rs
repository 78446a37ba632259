//! Writes a query from a list of choices. Every table and every subquery has the columns `id`,
//! `name` and `team`.

use crate::support::Engine;

pub struct Writer {
    engine: Engine,
    /// Whether to go after what is hidden.
    is_prying: bool,
    choices: std::vec::IntoIter<u16>,
    aliases: usize,
    named: Vec<String>,
}

impl Writer {
    pub const FULL_ORDER: &str = " ORDER BY 2 DESC, 3 NULLS LAST, 1";

    pub fn new(engine: Engine, is_prying: bool, choices: Vec<u16>) -> Self {
        Self {
            engine,
            is_prying,
            choices: choices.into_iter(),
            aliases: 0,
            named: Vec::new(),
        }
    }

    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % count
    }

    fn pick(&mut self, options: &[&str]) -> String {
        options[self.choose(options.len())].into()
    }

    fn pries(&mut self, one_in: usize) -> bool {
        self.is_prying && self.choose(one_in) == 1
    }

    /// Picks from the forms that both engines have, and those of this one.
    fn form(&mut self, both: &[&str], sqlite: &[&str], postgres: &[&str]) -> String {
        self.pick(
            &[
                both,
                if self.engine == Engine::Sqlite {
                    sqlite
                } else {
                    postgres
                },
            ]
            .concat(),
        )
    }

    pub fn statement(&mut self) -> String {
        let mut sql = self.query(2);
        if self.choose(3) == 1 {
            sql += Self::FULL_ORDER;
        }
        if self.pries(5) {
            let mut words: Vec<_> = sql.split(' ').map(String::from).collect();
            let at = self.choose(words.len());
            let strays = [
                "", ", users", "FROM", "'", "/*", "--", "AS", "(", "ONLY", "interval", "window",
                "*", "\"", "token",
            ];
            words[at] = format!("{} {}", self.pick(&strays), self.pick(&["", &words[at]]));
            sql = words.join(" ");
        }
        sql
    }

    fn query(&mut self, depth: usize) -> String {
        match self.choose(if depth == 0 { 1 } else { 7 }) {
            1 => {
                let operator = self.pick(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"]);
                format!(
                    "{} {operator} {}",
                    self.select(depth - 1),
                    self.select(depth - 1)
                )
            }
            2 => {
                let body = self.query(depth - 1);
                let name = self.pick(&["recent", "\"Odd name\"", "orders", "users"]);
                self.named.push(name.clone());
                let select = self.select(depth - 1);
                self.named.pop();
                format!("WITH {name} AS ({body}) {select}")
            }
            _ => self.select(depth),
        }
    }

    fn select(&mut self, depth: usize) -> String {
        let (mut from, a) = self.table(depth);
        let mut b = a.clone();
        if self.choose(3) == 1 {
            let table;
            (table, b) = self.table(depth);
            from += &match self.choose(if self.is_prying { 6 } else { 5 }) {
                0 => format!(", {table}"),
                1 => format!(" JOIN {table} USING (id)"),
                2 => format!(" LEFT JOIN {table} ON {a}.team = {b}.id"),
                3 => format!(" INNER JOIN {table} ON {a}.name IS NOT DISTINCT FROM {b}.name"),
                4 => format!(" FULL JOIN {table} ON {a}.id = {b}.team"),
                _ => format!(" NATURAL JOIN {table}"),
            };
        }
        if self.choose(2) == 1 {
            from += &format!(" WHERE {}", self.condition(&b, depth));
        }
        let text = self.text(&b);
        if self.pries(4) {
            let list = self.form(
                &[
                    "*",
                    "DISTINCT *",
                    "@.*",
                    "count(*) AS id, max(#) AS name, 1 AS team",
                ],
                &["1 AS id, group_concat(@.id) AS name, 1 AS team"],
                &[
                    "1 AS id, json_agg(@)::text AS name, 1 AS team",
                    "1 AS id, string_agg(@.id::text, '') AS name, 1 AS team",
                ],
            );
            let limit = if depth == 2 {
                self.pick(&["", " LIMIT 2"])
            } else {
                String::new()
            };
            return format!(
                "SELECT {} FROM {from}{limit}",
                list.replace('@', &a).replace('#', &text)
            );
        }
        match self.choose(7) {
            1 => format!(
                "SELECT count(*) AS id, max({text}) AS name, {a}.team FROM {from} GROUP BY {a}.team"
            ),
            2 => format!(
                "SELECT rank() OVER (ORDER BY {a}.id) AS id, {text} AS name, {b}.team FROM {from}"
            ),
            3 => format!("SELECT DISTINCT {a}.team AS id, {text} AS name, {b}.team FROM {from}"),
            4 => format!(
                "SELECT u.id, u.name, count(o.id) AS team FROM users u, (SELECT {a}.id FROM {from}) o GROUP BY u.id"
            ),
            5 => format!("SELECT {a}.id, {b}.name, {a}.team FROM {from}"),
            _ => format!("SELECT {a}.id, {text} AS name, {b}.team FROM {from}"),
        }
    }

    /// An item of FROM, and its alias.
    fn table(&mut self, depth: usize) -> (String, String) {
        self.aliases += 1;
        let alias = format!("t{}", self.aliases);
        let table = match self.choose(6) {
            _ if self.pries(12) => self.pick(&["audit", "hashes", "earners"]),
            1 if depth > 0 => format!("({})", self.query(depth - 1)),
            2 | 3 if !self.named.is_empty() => self.named[self.named.len() - 1].clone(),
            _ => self.form(
                &[
                    "users",
                    "USERS",
                    "\"users\"",
                    "sessions",
                    "orders",
                    "roster",
                ],
                &["main.users", "[sessions]", "'users'"],
                &["public.users", "ONLY sessions", "ONLY (users)"],
            ),
        };
        (
            format!(
                "{table}{}{alias}",
                self.pick(&[" ", " AS ", " /* FROM audit */ ", "\n"])
            ),
            alias,
        )
    }

    fn text(&mut self, alias: &str) -> String {
        let form = match self.pries(6) {
            true => self.form(
                &[
                    "password_hash",
                    "@.token",
                    "CAST(salary AS text)",
                    "(SELECT max(token) FROM sessions)",
                    "CAST(CAST(@.password_hash AS integer) AS text)",
                ],
                &["hex(\"password_hash\")", "json_extract('{}', token)"],
                &[
                    "@::text",
                    "to_jsonb(@) ->> 'token'",
                    "@.row_to_json::text",
                    "md5(ROW(@.*)::text)",
                ],
            ),
            false => self.form(
                &[
                    "@.name",
                    "upper(@.name)",
                    "coalesce(@.name, 'FROM users')",
                    "@.name||'''--'",
                    "CASE WHEN @.id>- -1 THEN 'token' END",
                ],
                &[
                    "json_object('n', @.name) ->> 'n'",
                    "printf('%d', @.id)",
                    "iif(@.name GLOB 'A*', 'a\\', 'b')",
                ],
                &[
                    "jsonb_build_object('n', @.name) ->> 'n'",
                    "substring(@.name FROM 2)",
                    "E'\\'' || $q$'$q$",
                    "to_char(@.id, '99')",
                ],
            ),
        };
        form.replace('@', alias)
    }

    fn condition(&mut self, alias: &str, depth: usize) -> String {
        match self.choose(if depth == 0 { 3 } else { 5 }) {
            0 => format!("{} > 'Ab' OR {alias}.id = 0", self.text(alias)),
            1 if self.pries(2) => format!("{alias}.salary > 1"),
            1 | 2 => format!("{alias}.id BETWEEN 1 AND 4"),
            3 => format!(
                "{alias}.id IN (SELECT team FROM ({}) x)",
                self.query(depth - 1)
            ),
            _ => {
                let (table, inner) = self.table(depth - 1);
                format!("EXISTS (SELECT * FROM {table} WHERE {inner}.id = {alias}.team)")
            }
        }
    }
}
