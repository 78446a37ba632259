//! The ways in which a call can fail.

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call, or a job of several, failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// This system has no COM.
    #[error("COM exists only on Windows")]
    NotWindows,
    /// No installed program has this ProgID.
    #[error("no installed program is registered as {0}")]
    NotInstalled(String),
    /// The program behind the object has closed, or has dropped the object.
    #[error("the program closed the connection")]
    Disconnected,
    /// The program turned the call away without running it.
    #[error("the program is busy")]
    Busy,
    /// The time limit passed while an earlier job held the thread. This job will never run.
    #[error("an earlier call has not returned")]
    NotStarted,
    /// The time limit passed while the job was running. It goes on if its call ever returns.
    #[error("the call has not returned")]
    Unfinished,
    /// The job panicked.
    #[error("the job panicked")]
    Panicked,
    /// The object has no member of this name.
    #[error("the object has no member {0}")]
    UnknownMember(String),
    /// The member ran, or was offered its arguments, and failed.
    #[error("{member} failed with 0x{code:08X}: {description}")]
    Failed {
        /// The member's name.
        member: String,
        /// The `HRESULT`.
        code: u32,
        /// What the program or the system says of it.
        description: String,
    },
    /// A value has a type that cannot be sent or read.
    #[error("{0}")]
    Type(String),
}

impl Error {
    /// The error that an `HRESULT` from calling `member` stands for.
    pub fn from_code(member: &str, code: u32, description: String) -> Self {
        match code {
            // RPC_E_CALL_REJECTED and RPC_E_SERVERCALL_RETRYLATER.
            0x8001_0001 | 0x8001_010A => Self::Busy,
            // RPC_E_SERVER_DIED and its _DNE, RPC_E_DISCONNECTED, RPC_E_INVALID_OBJECT,
            // CO_E_OBJNOTCONNECTED, RPC_S_UNKNOWN_IF, RPC_S_SERVER_UNAVAILABLE, and
            // RPC_S_CALL_FAILED and its _DNE.
            0x8001_0007 | 0x8001_0012 | 0x8001_0108 | 0x8001_0114 | 0x8004_01FD | 0x8007_06B5
            | 0x8007_06BA | 0x8007_06BE | 0x8007_06BF => Self::Disconnected,
            // DISP_E_MEMBERNOTFOUND and DISP_E_UNKNOWNNAME.
            0x8002_0003 | 0x8002_0006 => Self::UnknownMember(member.to_owned()),
            _ => Self::Failed {
                member: member.to_owned(),
                code,
                description,
            },
        }
    }
}
