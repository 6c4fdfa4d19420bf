//! The protocol's requests: tools, the start prompt, and each project's packet as a resource.

use std::sync::{Mutex, MutexGuard, PoisonError};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rigger_core::text::printable;
use rigger_ops::{Context, Result, assistant, packet};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};

use crate::tools;

const PROMPT: &str = "start";
const MARKDOWN: &str = "text/markdown";

type Request = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

pub struct Server {
    pub context: Mutex<Context>,
}

pub fn prompts() -> Vec<Prompt> {
    let arguments =
        vec![PromptArgument::new("project").with_description("Default: the working directory's")];
    vec![Prompt::new(
        PROMPT,
        Some("Start from the project's packet"),
        Some(arguments),
    )]
}

impl Server {
    fn context(&self) -> MutexGuard<'_, Context> {
        let mut context = self.context.lock().unwrap_or_else(PoisonError::into_inner);
        context.refresh();
        context
    }

    fn packet(&self, project: Option<&str>) -> Result<String, String> {
        packet::context(&self.context(), project, &packet::Request::default())
            .map(|packet| packet.text().to_owned())
            .map_err(|error| error.explained())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let instructions = format!(
            "rigger is this project's record. Start from `context` unless you have its packet. {}",
            assistant::ADVICE
        );
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_prompts()
                .enable_resources()
                .build(),
        )
        .with_server_info(Implementation::new("rigger", env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
    }

    async fn list_tools(&self, _: Page, _: Request) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        let cx = self.context();
        let result = tools::call(&cx, &request.name, request.arguments.unwrap_or_default());
        let result = result.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool named {}", request.name), None)
        })?;
        let mut notices = cx.take_notices();
        // The packet is exactly what the command line prints, which puts notices on standard error.
        if request.name == "context" {
            for notice in notices.extract_if(.., |notice| !notice.ends_with(tools::IGNORED)) {
                eprintln!("{notice}");
            }
        }
        let content = |text: String| {
            vec![ContentBlock::text(printable(
                &[vec![text], notices].concat().join("\n"),
            ))]
        };
        Ok(match result {
            Ok(text) => CallToolResult::success(content(text)),
            Err(error) => CallToolResult::error(content(error.explained())),
        }
        .into())
    }

    async fn list_prompts(&self, _: Page, _: Request) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Request,
    ) -> Result<GetPromptResponse, ErrorData> {
        // The second name is the one that rigger 0.33's users have in their scripts.
        if ![PROMPT, "start session"].contains(&request.name.as_str()) {
            return Err(ErrorData::invalid_params(
                format!("there is no prompt named {}", request.name),
                None,
            ));
        }
        let project = request
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get("project")?.as_str())
            .filter(|name| !name.is_empty());
        let packet = self
            .packet(project)
            .map_err(|why| ErrorData::invalid_params(why, None))?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, packet)]).into())
    }

    async fn list_resources(&self, _: Page, _: Request) -> Result<ListResourcesResult, ErrorData> {
        let places = self
            .context()
            .named_or_all(None)
            .map_err(|error| ErrorData::internal_error(error.explained(), None))?;
        let resource = |place: &rigger_ops::Place| {
            const ESCAPED: &percent_encoding::AsciiSet =
                &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
            let uri = format!(
                "rigger://{}/context",
                utf8_percent_encode(place.name(), ESCAPED)
            );
            Resource::new(uri, format!("{} context", place.name())).with_mime_type(MARKDOWN)
        };
        Ok(ListResourcesResult::with_all_items(
            places.iter().map(resource).collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let name = request
            .uri
            .strip_prefix("rigger://")
            .and_then(|rest| rest.strip_suffix("/context"));
        let name = name.ok_or_else(|| {
            ErrorData::resource_not_found("a resource is rigger://PROJECT/context", None)
        })?;
        let packet = self
            .packet(Some(&percent_decode_str(name).decode_utf8_lossy()))
            .map_err(|why| ErrorData::resource_not_found(why, None))?;
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(packet, request.uri).with_mime_type(MARKDOWN),
        ])
        .into())
    }
}
