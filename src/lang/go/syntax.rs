//! What each of Go's kinds of node means.

use super::{expressions, items, statements, types};
use crate::lang::ir::{Kind, Operator};
use crate::lang::lower::{Shape, build};

pub fn shape_of(kind: &str) -> Shape {
    match kind {
        "type_identifier" | "field_identifier" | "package_identifier" | "iota" => Shape::Name,
        "true" | "false" => Shape::Bool,
        "nil" => Shape::Null,
        "empty_statement"
        | "package_clause"
        | "goto_statement"
        | "fallthrough_statement"
        | "label_name"
        | "slice_type"
        | "array_type"
        | "implicit_length_array_type"
        | "map_type"
        | "channel_type"
        | "function_type" => Shape::Nothing,
        "parenthesized_expression" | "parenthesized_type" | "pointer_type" | "literal_element" => {
            Shape::Inner
        }
        "generic_type" | "type_instantiation_expression" => Shape::Field("type"),
        "selector_expression" => Shape::Member {
            owner: "operand",
            name: "field",
        },
        "qualified_type" => Shape::Member {
            owner: "package",
            name: "name",
        },
        "index_expression" => Shape::Index,
        "binary_expression" => Shape::Binary,
        "slice_expression" => Shape::Op(Operator::Combine),
        "variadic_argument" => Shape::Wrap(Kind::Spread),
        // A goroutine is traced where it starts.
        "go_statement" | "defer_statement" | "expression_statement" => {
            Shape::Custom(statements::expression)
        }
        "break_statement" | "continue_statement" => Shape::Jump,
        "identifier" => Shape::Custom(|lowerer, node| match lowerer.text(node) {
            "_" => Kind::Nothing,
            name => Kind::Name(name.into()),
        }),
        "type_assertion_expression" => Shape::Custom(|lowerer, node| {
            build::op(Operator::Cast, [lowerer.field(node, "operand")])
        }),
        "labeled_statement" => {
            Shape::Custom(|lowerer, node| build::sequence(lowerer.statements(node)))
        }
        "int_literal" | "float_literal" | "imaginary_literal" => Shape::Custom(expressions::number),
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
            Shape::Custom(expressions::string)
        }
        "unary_expression" => Shape::Custom(expressions::unary),
        "call_expression" => Shape::Custom(expressions::call),
        "type_conversion_expression" => Shape::Custom(expressions::conversion),
        "expression_list" => Shape::Custom(expressions::one_or_several),
        "composite_literal" => Shape::Custom(types::composite),
        "struct_type" | "interface_type" => {
            Shape::Custom(|lowerer, node| types::class(lowerer, "", node))
        }
        "block" => Shape::Custom(|lowerer, node| statements::block(lowerer, node, Vec::new())),
        "short_var_declaration" | "assignment_statement" | "receive_statement" => {
            Shape::Custom(statements::assignment)
        }
        "inc_statement" | "dec_statement" => Shape::Step,
        "send_statement" => Shape::Custom(statements::send),
        "return_statement" => Shape::Custom(statements::return_statement),
        "if_statement" => Shape::Custom(statements::if_statement),
        "for_statement" => Shape::Custom(statements::for_statement),
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            Shape::Custom(statements::switch)
        }
        "func_literal" => Shape::Custom(items::function),
        "function_declaration" => Shape::Custom(items::function_declaration),
        "method_declaration" => Shape::Custom(items::method),
        "import_declaration" | "import_spec_list" | "type_declaration" | "var_declaration"
        | "var_spec_list" => {
            Shape::Custom(|lowerer, node| build::sequence(lowerer.statements(node)))
        }
        "import_spec" => Shape::Custom(items::import),
        "type_spec" | "type_alias" => Shape::Custom(items::type_declaration),
        "var_spec" => Shape::Custom(items::variables),
        "const_declaration" => Shape::Custom(items::constants),
        _ => Shape::Unknown,
    }
}
