//! A tool, and its builder.

use std::{borrow::Cow, sync::Arc, time::Duration};

use plaintool_standard::{
    Draft, Effect, Fault, Level, Place, as_unavailable, check_tool,
    rules::{portable_schema, signature},
};
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::{
    Answer, Body, Builder, Call, Output, Param, Routine, Signature,
    answer::{Encoding, Wrap},
};
use crate::{
    Bounds, Error, Paging, Result, Stake,
    arguments::foreign::is_excused,
    paging::MAX_LIMIT,
    schema::{self, Direction, portable},
    stake::Consent,
    state::Access,
};

/// The time limit of a task that sets none.
const TASK_TIMEOUT: Duration = Duration::from_secs(3600);

/// A tool that a [`Server`](crate::Server) can serve. [`tools!`](crate::tools) makes them from
/// functions, and [`Tool::builder`] at run time.
#[derive(Clone)]
#[must_use]
pub struct Tool {
    pub(crate) routine: Routine<Output>,
    pub(crate) spec: ToolSpec,
}

/// What a [`Builder`] knows only of tools.
#[derive(Clone)]
pub struct ToolSpec {
    pub(crate) effect: Effect,
    pub(crate) level: Level,
    pub(crate) family: Option<String>,
    pub(crate) open_world: bool,

    pub(crate) asks: bool,
    pub(crate) task: bool,
    pub(crate) task_required: bool,
    loss: Loss,
    /// The argument that carries a confirmation token.
    pub(crate) token_argument: Cow<'static, str>,
    pub(crate) subject: Option<Arc<Subject>>,
    pub(crate) warns: bool,
    /// What decides its behaviour, besides what a client is shown. It may hold secrets.
    pub(crate) definition: Vec<Value>,
    /// The portable schema of the result, with an object at its root, or why there is none.
    pub(crate) output: Option<Result<Value, String>>,
    pub(super) wrap: Wrap,
    /// The listing of a tool that is imported.
    pub(super) imported: Option<Value>,
}

/// Finds out what a call acts on, or what it would lose.
type Subject = dyn Fn(&Call) -> Result<Option<Stake>> + Send + Sync;

/// How a tool finds what a call would lose.
#[derive(Clone)]
enum Loss {
    Unknown,
    Found(Arc<Subject>),
    /// The body finds it as its first step, as `#[tool]` makes sure.
    OpensBody,
    /// The body may find it, and may as well write without looking.
    InBody,
}

impl ToolSpec {
    /// Whether a confirmation depends on more than the arguments.
    pub(crate) fn has_stakes(&self) -> bool {
        self.subject.is_some() || !matches!(self.loss, Loss::Unknown)
    }

    /// Whether it can name its loss with no risk that it writes.
    pub(crate) fn finds_loss(&self) -> bool {
        matches!(self.loss, Loss::Found(_) | Loss::OpensBody)
    }
}

impl Tool {
    /// Starts a tool that is defined at run time. It meets the same standard as one from a
    /// function, when the server starts.
    pub fn builder(
        name: impl Into<String>,
        description: impl Into<String>,
        effect: Effect,
        level: Level,
    ) -> Builder<ToolSpec> {
        let spec = ToolSpec {
            effect,
            level,
            family: None,
            open_world: false,

            asks: false,
            task: false,
            task_required: false,
            loss: Loss::Unknown,
            token_argument: "confirmation".into(),
            subject: None,
            warns: false,
            definition: Vec::new(),
            output: None,
            wrap: Wrap::UnlessObject,
            imported: None,
        };
        Builder::new(name.into(), description.into(), spec)
    }

    /// Starts a tool from elsewhere, such as another MCP server, with its entry in `tools/list`.
    ///
    /// The listing is served as it is, whatever its text and its schema keywords, so it takes no
    /// [`Builder::param`] and no output schema. Arguments are repaired, and refused only where its
    /// `inputSchema` refuses them. The body returns the whole result of `tools/call`, as a `Value`
    /// or a `RawValue`. `effect` decides what is confirmed, and what `--read-only` hides.
    pub fn imported(mut listing: Map<String, Value>, effect: Effect) -> Builder<ToolSpec> {
        let schema = listing.entry("inputSchema").or_insert(Value::Null);
        if !schema.is_object() {
            *schema = json!({"type": "object"});
        }
        if schema
            .get("properties")
            .is_some_and(|properties| !properties.is_object())
        {
            schema["properties"] = json!({});
        }
        let listing = Value::Object(listing);
        let text = |key: &str| listing[key].as_str().unwrap_or_default();
        let mut builder = Self::builder(text("name"), text("description"), effect, Level::Stable);
        if !text("title").is_empty() {
            builder = builder.title(text("title"));
        }
        // An argument of the tool's own may have the usual name, and need not be at its root.
        let input = listing["inputSchema"].to_string();
        while input.contains(&format!("\"{}\"", builder.spec.token_argument)) {
            builder
                .spec
                .token_argument
                .to_mut()
                .insert_str(0, "plaintool_");
        }
        builder.spec.wrap = Wrap::Never;
        builder.spec.imported = Some(listing);
        builder
    }

    pub(crate) fn is_imported(&self) -> bool {
        self.spec.imported.is_some()
    }

    /// The name that a client calls.
    pub fn name(&self) -> &str {
        &self.routine.name
    }

    /// Its family. A tool without one joins the family that has the server's name.
    pub fn family(&self) -> Option<&str> {
        self.spec.family.as_deref()
    }

    /// What it does to the world.
    pub fn effect(&self) -> Effect {
        self.spec.effect
    }

    /// How far it can be trusted.
    pub fn level(&self) -> &Level {
        &self.spec.level
    }

    /// Lowers its level to `level`, unless it is that low already.
    ///
    /// [`Level::Planned`] also says so in the description, where its reason goes on the words "Not
    /// available yet:", and makes every call answer `not_supported`.
    pub fn at_most(mut self, level: Level) -> Self {
        if level.rank() > self.spec.level.rank() {
            if let Level::Planned(reason) = &level {
                self.routine.description = as_unavailable(&self.routine.description, reason);
            }
            self.spec.level = level;
        }
        self
    }

    /// Names what a call acts on where its arguments do not, such as the active document.
    ///
    /// The user is shown it, and is asked again if it is another by the time that the call runs.
    /// `subject` sees the state of type `T`, which the tool must take, under the call's own lock.
    pub fn acts_on<T: Send + Sync + 'static>(
        mut self,
        subject: impl Fn(&T) -> Result<Option<Stake>> + Send + Sync + 'static,
    ) -> Self {
        self.spec.subject = Some(Arc::new(move |call| subject(call.peek()?)));
        self
    }

    /// Adds a `warning` to a result whenever `warning` gives one, of up to 300 characters.
    ///
    /// It sees the state of type `T` as the call leaves it, under the call's own lock.
    pub fn warns<T: Send + Sync + 'static>(mut self, warning: fn(&T) -> Option<String>) -> Self {
        self.spec.warns = true;
        self.routine.body = self.routine.body.after(move |call| {
            let context = call.context.clone();
            call.locks
                .on_release(move |state| context.set_warning(warning(state)));
            Ok(())
        });
        self
    }

    /// The same tool, which looks at its stakes before it does anything.
    pub(crate) fn guarded(mut self) -> Self {
        let subject = self.spec.subject.clone();
        let loss = self.spec.loss.clone();
        self.routine.body = self.routine.body.after(move |call| {
            if let Some(subject) = &subject {
                call.subject = subject(call).map_err(Error::unchanged)?;
            }
            match (&loss, &call.consent) {
                (Loss::OpensBody, _) => return Ok(()),
                (Loss::InBody, Consent::Given(_)) if subject.is_none() => return Ok(()),
                (Loss::Found(find), _) => call.confirm_stake(|| find(call))?,
                _ => call.confirm_loss(|| Ok(None))?,
            }
            call.consent = Consent::NotNeeded;
            Ok(())
        });
        self
    }

    /// Makes a caller need these OAuth scopes too.
    pub fn needing(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for scope in scopes.into_iter().map(Into::into) {
            if !self.routine.rule.scopes.contains(&scope) {
                self.routine.rule.scopes.push(scope);
            }
        }
        self
    }

    /// The faults that it has on its own. [`Server::faults`](crate::Server::faults) has all of them.
    pub fn faults(&self) -> Vec<Fault> {
        self.faults_of(&self.draft())
    }

    pub(crate) fn draft(&self) -> Draft {
        if self.is_imported() {
            return Draft {
                name: self.name().into(),
                ..Draft::default()
            };
        }
        let spec = &self.spec;
        Draft::from_schemas(
            self.name(),
            &self.routine.description,
            Some(spec.effect),
            Some(spec.level.clone()),
            &self.routine.signature.schema,
            spec.output.as_ref().and_then(|output| output.as_ref().ok()),
        )
    }

    pub(crate) fn faults_of(&self, draft: &Draft) -> Vec<Fault> {
        let Self { routine, spec } = self;
        if self.is_imported() {
            return routine.signature.faults.clone();
        }
        let mut faults = [check_tool(draft), routine.signature.faults.clone()].concat();
        faults.retain(|fault| !is_excused(fault, &routine.signature.schema));
        let of_output = |message: &str, help| {
            portable_schema::RULE.fault(&routine.name, Place::Output, message, help)
        };
        match &spec.output {
            Some(Err(problem)) => {
                let message = format!("the result has no portable schema: {problem}");
                faults.push(of_output(&message, "use a simpler type"));
            }
            Some(Ok(output))
                if output["properties"].get("warning").is_some()
                    && spec.level.warning().is_some() =>
            {
                let message = "the result has a field `warning`, which the server uses for the level's reason";
                faults.push(of_output(message, "rename the field"));
            }
            _ => {}
        }
        let fault =
            |place, message, help| signature::RULE.fault(&routine.name, place, message, help);
        let mutates = routine
            .needs
            .iter()
            .any(|need| need.access == Access::Mutable);
        let parameters = &routine.signature.schema["properties"];
        if spec.effect == Effect::Reads && mutates {
            let message = "a tool that `reads` cannot change its state";
            faults.push(fault(
                Place::Attributes,
                message,
                "use `state`, not `state_mut`",
            ));
        }
        if spec.effect != Effect::Reads && parameters.get("confirmation").is_some() {
            let message = "the argument `confirmation` of a write carries the server's own token";
            let place = Place::parameter(&["confirmation"]);
            faults.push(fault(place, message, "rename the parameter"));
        }
        faults
    }
}

impl Builder<ToolSpec> {
    /// The group that it belongs to, for `--only` and for the docs.
    pub fn family(mut self, family: impl Into<String>) -> Self {
        self.spec.family = Some(family.into());
        self
    }

    /// Whether it reaches beyond the server's own data, as a web search does.
    pub fn open_world(mut self, open_world: bool) -> Self {
        self.spec.open_world = open_world;
        self
    }

    /// Declares that the body calls [`Context::ask`](crate::Context::ask).
    pub fn asks(mut self) -> Self {
        self.spec.asks = true;
        self
    }

    /// Runs it as a task, which the client collects later. A client without MCP's tasks extension
    /// waits for the result. Its time limit is an hour, unless it has a [`Builder::timeout`].
    pub fn task(mut self) -> Self {
        self.spec.task = true;
        self
    }

    /// [`Builder::task`], but a client without the extension is refused.
    pub fn task_required(mut self) -> Self {
        self.spec.task_required = true;
        self.task()
    }

    /// Adds to the tool's definition something that decides what it does and that its listing
    /// does not show, such as a statement or the address of a database.
    ///
    /// A confirmation is good only for a tool with the same definition. No client can read this
    /// value or test a guess at it, so it may hold secrets.
    pub fn defined_by(mut self, detail: impl Into<Value>) -> Self {
        self.spec.definition.push(detail.into());
        self
    }

    /// Names what a call would destroy. `find` runs before the body, under the same locks. The
    /// question then names the loss, and under `--confirm destructive` there is a question only when
    /// there is a loss.
    pub fn loses<L: Into<Stake>>(
        mut self,
        find: impl Fn(&Call) -> Result<Option<L>> + Send + Sync + 'static,
    ) -> Self {
        self.spec.loss = Loss::Found(Arc::new(move |call| Ok(find(call)?.map(Into::into))));
        self
    }

    /// Declares that the body calls [`Call::confirm_loss`]. It starts only once the user has
    /// confirmed the call, so a loss takes a second question. [`Builder::loses`] needs only one.
    pub fn checks_loss(mut self) -> Self {
        self.spec.loss = Loss::InBody;
        self
    }

    /// For `#[tool]`, which makes [`Call::confirm_stake`] the body's first step.
    #[doc(hidden)]
    pub fn __opens_with_loss(mut self) -> Self {
        self.spec.loss = Loss::OpensBody;
        self
    }

    /// Adds the parameters `limit`, with this default, and `cursor`. Read them with [`Call::paging`].
    pub fn paged(self, default_limit: u32) -> Self {
        let paging = schema::of_result::<Paging>();
        let described = |name: &str| {
            paging["properties"][name]["description"]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        let bounds = Bounds::default().minimum(1).maximum(MAX_LIMIT);
        self.param(
            Param::of::<u32>("limit", described("limit"))
                .bounds(bounds)
                .default(default_limit),
        )
        .param(Param::of::<Option<String>>("cursor", described("cursor")))
    }

    /// The JSON Schema of what the body returns. Without one, the tool promises no shape.
    pub fn output_schema(mut self, schema: Value) -> Self {
        let output = portable(&schema, Direction::Output);
        let is_object =
            |schema: &Value| schema["type"] == "object" && schema.get("anyOf").is_none();
        self.spec.wrap = if output.as_ref().is_ok_and(is_object) {
            Wrap::UnlessObject
        } else {
            Wrap::Always
        };
        self.spec.output = Some(output.map(|schema| match self.spec.wrap {
            Wrap::UnlessObject | Wrap::Never => schema,
            Wrap::Always => {
                json!({"type": "object", "properties": {"result": schema}, "required": ["result"]})
            }
        }));
        self
    }

    /// Takes the output schema from a type.
    pub fn output<T: JsonSchema>(self) -> Self {
        self.output_schema(schema::of_result::<T>())
    }

    /// Finishes the tool with a body that runs on the async runtime, and must not block.
    pub fn run<A: Answer, F>(self, body: impl Fn(Call) -> F + Send + Sync + 'static) -> Tool
    where
        F: Future<Output = Result<A>> + Send + 'static,
    {
        let encoding = self.encoding();
        self.into_tool(Body::asynchronous(body, move |answer, cap| {
            encoding.encode(answer, cap)
        }))
    }

    /// Finishes the tool with a body that may block.
    pub fn run_blocking<A: Answer>(
        self,
        body: impl Fn(Call) -> Result<A> + Send + Sync + 'static,
    ) -> Tool {
        let encoding = self.encoding();
        self.into_tool(Body::blocking(body, move |answer, cap| {
            encoding.encode(answer, cap)
        }))
    }

    /// Finishes a planned tool, which has no body.
    pub fn unimplemented(self) -> Tool {
        self.run_blocking(|_| Err::<(), _>(Error::not_supported("Nothing implements this tool.")))
    }

    fn encoding(&self) -> Encoding {
        Encoding {
            wrap: self.spec.wrap,
            writes: self.spec.effect != Effect::Reads,
        }
    }

    fn into_tool(self, body: Body<Output>) -> Tool {
        let (mut routine, spec) = self.finish(body);
        if spec.task {
            routine.timeout.get_or_insert(TASK_TIMEOUT);
        }
        if let Some(listing) = &spec.imported {
            routine.signature =
                Arc::new(Signature::imported(&routine.name, &listing["inputSchema"]));
        }
        Tool { routine, spec }
    }
}
