//! One row for each assistant.

use rigger_core::Invalid;

use crate::assistant::{
    Archive, Assistant, Folder, Headless, HookForm, Hooks, Moment, Server, ServerForm, Sign,
};

pub const ASSISTANTS: [&Assistant; 5] = [&CLAUDE, &CODEX, &GEMINI, &CURSOR, &VS_CODE];

pub fn named(name: &str) -> Result<&'static Assistant, Invalid> {
    let found = ASSISTANTS
        .into_iter()
        .find(|it| it.name.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        Invalid::form(
            name,
            "an assistant",
            ASSISTANTS.map(|it| it.name).join(", "),
        )
    })
}

const CLAUDE: Assistant = Assistant {
    name: "claude",
    program: "claude",
    archive: Some(Archive::Claude),
    folder: Folder::HomeOr(".claude", "CLAUDE_CONFIG_DIR"),
    skills_folder: None,
    server: Server {
        file: ".claude.json",
        is_beside: true,
        form: ServerForm::Json {
            key: "mcpServers",
            states_type: true,
            workspace: None,
        },
    },
    hooks: Some(Hooks {
        file: "settings.json",
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Stop, "Stop"),
            (Moment::SessionEnd, "SessionEnd"),
            (Moment::File, "PostToolUse"),
            (Moment::Prompt, "UserPromptSubmit"),
            (Moment::Subagent, "SubagentStart"),
            (Moment::Failure, "PostToolUseFailure"),
        ],
        form: HookForm::Grouped {
            file_tools: "Read|Edit|MultiEdit|Write|NotebookEdit",
            shell_tool: "Bash",
            ticks_per_second: 1,
            stop_decision: None,
        },
        advice: None,
    }),
    shell_variable: Some("CLAUDECODE"),
    id_variable: Some("CLAUDE_CODE_SESSION_ID"),
    dir_variable: Some("CLAUDE_PROJECT_DIR"),
    packet_tokens: None,
    packet_chars: 9500,
    unattended: Some(Sign::Variable("CLAUDE_CODE_SESSION_ATTENDED", "0")),
    headless: Some(Headless {
        in_sandbox: "IS_SANDBOX=1 claude -p --permission-mode bypassPermissions",
        outside: "claude -p --permission-mode acceptEdits --allowedTools 'Bash(rigger:*)'",
    }),
};

const CODEX: Assistant = Assistant {
    name: "codex",
    program: "codex",
    archive: Some(Archive::Codex),
    folder: Folder::HomeOr(".codex", "CODEX_HOME"),
    skills_folder: None,
    server: Server {
        file: "config.toml",
        is_beside: false,
        form: ServerForm::Toml,
    },
    hooks: Some(Hooks {
        file: "hooks.json",
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Stop, "Stop"),
            (Moment::SessionEnd, "SessionEnd"),
            (Moment::File, "PostToolUse"),
            (Moment::Prompt, "UserPromptSubmit"),
            (Moment::Subagent, "SubagentStart"),
        ],
        form: HookForm::Grouped {
            file_tools: "apply_patch|Edit|Write",
            shell_tool: "Bash",
            ticks_per_second: 1,
            stop_decision: Some("block"),
        },
        advice: Some("Codex runs these hooks once you have trusted them in /hooks"),
    }),
    shell_variable: Some("CODEX_THREAD_ID"),
    id_variable: Some("CODEX_THREAD_ID"),
    dir_variable: None,
    // It counts four bytes to a token. The characters cover that for Latin text, and the tokens for
    // the rest.
    packet_tokens: Some(2300),
    packet_chars: 9000,
    unattended: Some(Sign::InTranscript(r#""source":"exec""#)),
    headless: Some(Headless {
        in_sandbox: "codex exec --sandbox danger-full-access -",
        outside: "codex exec --sandbox workspace-write -c \
                  sandbox_workspace_write.network_access=true -",
    }),
};

const GEMINI: Assistant = Assistant {
    name: "gemini",
    program: "gemini",
    archive: Some(Archive::Gemini),
    folder: Folder::InHomeOf(".gemini", "GEMINI_CLI_HOME"),
    skills_folder: None,
    server: Server {
        file: "settings.json",
        is_beside: false,
        form: ServerForm::Json {
            key: "mcpServers",
            states_type: false,
            workspace: None,
        },
    },
    hooks: Some(Hooks {
        file: "settings.json",
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Stop, "AfterAgent"),
            (Moment::SessionEnd, "SessionEnd"),
            (Moment::File, "AfterTool"),
            (Moment::Prompt, "BeforeAgent"),
            (Moment::Failure, "AfterTool"),
        ],
        form: HookForm::Grouped {
            file_tools: "read_file|write_file|replace",
            shell_tool: "run_shell_command",
            ticks_per_second: 1000,
            stop_decision: Some("deny"),
        },
        advice: None,
    }),
    shell_variable: Some("GEMINI_CLI"),
    id_variable: Some("GEMINI_SESSION_ID"),
    dir_variable: Some("GEMINI_PROJECT_DIR"),
    packet_tokens: None,
    packet_chars: 9500,
    unattended: None,
    // It trusts no folder in a new home, and refuses to work headless in one that it does not
    // trust.
    headless: Some(Headless {
        in_sandbox: "gemini --skip-trust --approval-mode yolo",
        outside: "gemini --skip-trust --approval-mode auto_edit --allowed-tools \
                  'run_shell_command(rigger)'",
    }),
};

pub(crate) const CURSOR: Assistant = Assistant {
    name: "cursor",
    program: "cursor",
    archive: None,
    folder: Folder::Home(".cursor"),
    skills_folder: None,
    server: Server {
        file: "mcp.json",
        is_beside: false,
        form: ServerForm::Json {
            key: "mcpServers",
            states_type: true,
            workspace: Some("${workspaceFolder}"),
        },
    },
    hooks: Some(Hooks {
        file: "hooks.json",
        events: &[
            (Moment::SessionStart, "sessionStart"),
            (Moment::SessionEnd, "sessionEnd"),
        ],
        form: HookForm::Listed,
        advice: None,
    }),
    shell_variable: Some("CURSOR_AGENT"),
    id_variable: None,
    dir_variable: Some("CURSOR_PROJECT_DIR"),
    packet_tokens: None,
    packet_chars: 9500,
    unattended: None,
    headless: None,
};

const VS_CODE: Assistant = Assistant {
    name: "vscode",
    program: "code",
    archive: None,
    folder: Folder::Config(&["Code", "User"]),
    skills_folder: Some(Folder::HomeOr(".copilot", "COPILOT_HOME")),
    server: Server {
        file: "mcp.json",
        is_beside: false,
        form: ServerForm::Json {
            key: "servers",
            states_type: true,
            workspace: Some("${workspaceFolder}"),
        },
    },
    hooks: None,
    shell_variable: None,
    id_variable: None,
    dir_variable: None,
    packet_tokens: None,
    packet_chars: 9500,
    unattended: None,
    headless: None,
};
