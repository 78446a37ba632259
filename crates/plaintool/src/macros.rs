//! The macros, with their documentation.

/// Makes a struct or an enum usable as an argument or a result.
///
/// It derives `Serialize`, `Deserialize` and the schema, and requires a doc comment on every
/// field. `#[serde(…)]` works as usual, and `#[arg(…)]` as on a parameter of a [`macro@tool`].
pub use plaintool_macros::data;
/// Makes a documented function a prompt. It returns a `String` or a `Vec<Message>`.
///
/// It takes `name`, `title`, `scopes` and `allow`. Parameters are those of a [`macro@tool`], and
/// `#[arg(complete = f)]` suggests values with `fn f(typed: &str) -> Vec<String>`.
pub use plaintool_macros::prompt;
/// Makes a documented function a resource. It returns a `String` or a `Vec<u8>`.
///
/// It takes `uri = "tickets://{id}"`, whose variables are the function's arguments, and may have
/// `mime_type`, `name`, `title`, `scopes` and `allow`.
pub use plaintool_macros::resource;
/// Makes a documented function a tool. The function stays callable as it is.
///
/// An owned parameter is an argument; `&T` or `&mut T` is the server's state of that type, and
/// `&Context` the call's [context](crate::Context).
///
/// | In `#[tool(…)]` | |
/// |---|---|
/// | `reads`, `adds`, `sets`, `overwrites` or `discards` | Its [effect](crate::Effect). Required. |
/// | `stable`, `beta = "why"`, `experimental = "why"`, `planned = "why"` or `deprecated = "other_tool"` | Its [level](crate::Level). Required. |
/// | `name = "…"`, `title = "…"`, `family = "…"` | In place of those from the function and its module. |
/// | `open_world` | It reaches beyond the server's own data. |
/// | `timeout = 120` | Its own time limit, in seconds. |
/// | `scopes = ["…"]` | The scopes that a caller needs. |
/// | `allow = f` | It exists only for the callers for whom `f(&Caller)` is true. |
/// | `asks` | It calls [`Context::ask`](crate::Context::ask). |
/// | `loses = f` | `f`, which may be async, takes every parameter by reference and returns `Ok(Some(what would be lost))`. Under `--confirm destructive`, the user is asked only then. |
///
/// | In `#[arg(…)]` | |
/// |---|---|
/// | `default = 3`, or `default` | Its value when it is left out. |
/// | `range = 1..=30`, `above = 0.0` | Bounds on a number. |
/// | `length = 1..=80`, `pattern = "…"` | Bounds on a string; `length` also on a list. |
/// | `rename = "…"` | Its name on the wire. |
/// | `claims` | It is no argument: it holds the caller's claims, as any type that serde can read. |
/// | `flatten` | Spreads a struct's fields among the other arguments. |
pub use plaintool_macros::tool;

/// The [`Tool`](crate::Tool)s of these `#[tool]` functions, as a `Vec`.
#[macro_export]
macro_rules! tools {
    ($($function:path),* $(,)?) => {
        ::std::vec::Vec::<$crate::Tool>::from([$(<$function>::tool()),*])
    };
}

/// The [`Resource`](crate::Resource)s of these `#[resource]` functions, as a `Vec`.
#[macro_export]
macro_rules! resources {
    ($($function:path),* $(,)?) => {
        ::std::vec::Vec::<$crate::Resource>::from([$(<$function>::resource()),*])
    };
}

/// The [`Prompt`](crate::Prompt)s of these `#[prompt]` functions, as a `Vec`.
#[macro_export]
macro_rules! prompts {
    ($($function:path),* $(,)?) => {
        ::std::vec::Vec::<$crate::Prompt>::from([$(<$function>::prompt()),*])
    };
}
