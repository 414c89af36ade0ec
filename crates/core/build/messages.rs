//! Checks the English catalogue, and writes what `src/messages.rs` includes: for each message its text, and the
//! signature by which the compiler checks each `t!`. So a binary holds only the messages that its code can show.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, Resource};
use fluent_syntax::{parser, serializer};

pub fn write(out: &Path) -> std::io::Result<()> {
    let mut signatures = BTreeMap::new();
    for file in crate::sorted_children(&Path::new(crate::LOCALES).join("en"))? {
        let source = fs::read_to_string(&file)?;
        let resource = parser::parse_runtime(source.as_str()).unwrap_or_else(|(_, errors)| {
            let line = source[..errors[0].pos.start].matches('\n').count() + 1;
            panic!("{}:{line}: {}", file.display(), errors[0])
        });
        for entry in &resource.body {
            let Entry::Message(message) = entry else { continue };
            let mut arguments = BTreeSet::new();
            message.value.iter().for_each(|pattern| in_pattern(pattern, &mut arguments));
            let fields: String = arguments.iter().map(|name| format!("pub r#{name}: (), ")).collect();
            let id = message.id.name;
            let text = serializer::serialize(&Resource { body: vec![entry.clone()] });
            let code =
                format!("pub struct {id} {{ {fields}}}\nimpl {id} {{ pub const TEXT: &str = {text:?}; }}\n");
            assert!(signatures.insert(id.to_owned(), code).is_none(), "the message {id} is defined twice");
        }
    }
    let ids = format!("pub const IDS: &[&str] = &{:?};\n", Vec::from_iter(signatures.keys()));
    fs::write(out.join("signatures.rs"), signatures.into_values().collect::<String>() + &ids)
}

fn in_pattern<'a>(pattern: &Pattern<&'a str>, arguments: &mut BTreeSet<&'a str>) {
    for element in &pattern.elements {
        match element {
            PatternElement::TextElement { .. } => {}
            PatternElement::Placeable { expression: Expression::Inline(inline) } => {
                in_inline(inline, arguments)
            }
            PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
                in_inline(selector, arguments);
                for variant in variants {
                    in_pattern(&variant.value, arguments);
                }
            }
        }
    }
}

fn in_inline<'a>(inline: &InlineExpression<&'a str>, arguments: &mut BTreeSet<&'a str>) {
    match inline {
        InlineExpression::VariableReference { id } => _ = arguments.insert(id.name),
        InlineExpression::FunctionReference { id, arguments: call } if id.name == "COUNT" => {
            call.positional.iter().for_each(|inline| in_inline(inline, arguments));
        }
        InlineExpression::StringLiteral { .. } | InlineExpression::NumberLiteral { .. } => {}
        other => panic!("a message may hold only arguments, literals and COUNT, not {other:?}"),
    }
}
