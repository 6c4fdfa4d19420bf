//! Stored text as HTML that can run nothing and load nothing.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

pub fn render(text: &str) -> Markup {
    let mut open_links = Vec::new();
    let inert = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // An image is a link to itself, so that it is fetched only by a click.
        Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }
            | Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            },
        ) => {
            let is_safe = ["http://", "https://", "mailto:"]
                .iter()
                .any(|scheme| dest_url.starts_with(scheme));
            open_links.push(is_safe);
            is_safe.then_some(Event::Start(Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            open_links.pop()?.then_some(Event::End(TagEnd::Link))
        }
        // Alignment would be written as a style attribute, which the policy forbids.
        Event::Start(Tag::Table(columns)) => Some(Event::Start(Tag::Table(
            vec![pulldown_cmark::Alignment::None; columns.len()],
        ))),
        other => Some(other),
    };
    let mut page = String::new();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    html::push_html(&mut page, Parser::new_ext(text, options).filter_map(inert));
    maud::html! {
        div.prose { (PreEscaped(page)) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn scripts_and_remote_images_come_out_as_text_and_links() {
        let text = "<script>x</script>\n\n[a](javascript:x) <javascript:x> ![b](https://example.com/b.png) <img src=x>";
        let expected = "<div class=\"prose\"><p>&lt;script&gt;x&lt;/script&gt;\n</p>\n\
                        <p>a javascript:x <a href=\"https://example.com/b.png\">b</a> &lt;img src=x&gt;</p>\n</div>";
        assert_eq!(super::render(text).into_string(), expected);
    }
}
