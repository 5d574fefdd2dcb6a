//! What each of Java's kinds of node means.

use super::{annotations, declarations, expressions, names, statements};
use crate::lang::ir::{Kind, Operator};
use crate::lang::lower::{Shape, build};

pub fn shape_of(kind: &str) -> Shape {
    match kind {
        "identifier"
        | "type_identifier"
        | "this"
        | "super"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type"
        | "void_type" => Shape::Name,
        "true" | "false" => Shape::Bool,
        "null_literal" => Shape::Null,
        "package_declaration" | "module_declaration" | "underscore_pattern" | "dimensions" => {
            Shape::Nothing
        }
        "parenthesized_expression"
        | "generic_type"
        | "class_literal"
        | "superclass"
        | "finally_clause"
        | "dimensions_expr"
        | "guard"
        | "yield_statement" => Shape::Inner,
        "array_type" => Shape::Op(Operator::Combine),
        "array_access" => Shape::Index,
        "array_initializer" | "element_value_array_initializer" | "catch_type" => Shape::List,
        "return_statement" => Shape::Wrap(Kind::Return),
        "throw_statement" => Shape::Wrap(Kind::Raise),
        "assert_statement" => Shape::Wrap(Kind::Assert),
        "break_statement" | "continue_statement" => Shape::Jump,
        "block" | "constructor_body" | "synchronized_statement" => Shape::Block,
        "unary_expression" => Shape::Unary,
        "decimal_integer_literal"
        | "hex_integer_literal"
        | "octal_integer_literal"
        | "binary_integer_literal"
        | "decimal_floating_point_literal"
        | "hex_floating_point_literal" => Shape::Custom(expressions::number),
        "string_literal" | "character_literal" => Shape::Custom(expressions::string),
        "binary_expression" => Shape::Custom(expressions::binary),
        "assignment_expression" => Shape::Custom(expressions::assignment),
        "update_expression" => Shape::Step,
        "ternary_expression" => Shape::Custom(expressions::choice),
        "cast_expression" => Shape::Custom(expressions::cast),
        "instanceof_expression" => Shape::Custom(expressions::instance_of),
        "lambda_expression" => Shape::Custom(expressions::lambda),
        "method_invocation" => Shape::Custom(expressions::invocation),
        "method_reference" => Shape::Custom(expressions::reference),
        "object_creation_expression" => Shape::Custom(expressions::creation),
        "array_creation_expression" => Shape::Custom(expressions::array),
        "explicit_constructor_invocation" => Shape::Custom(|lowerer, node| {
            let callee = lowerer.field(node, "constructor");
            let call = build::call(callee, expressions::arguments(lowerer, node));
            Kind::Discard(Box::new(call.at(lowerer.span(node))))
        }),
        "field_access" | "scoped_identifier" | "scoped_type_identifier" => {
            Shape::Custom(names::qualified)
        }
        "import_declaration" => Shape::Custom(names::import),
        "annotation" | "marker_annotation" => Shape::Custom(annotations::annotation),
        "expression_statement" => Shape::Custom(statements::expression),
        "local_variable_declaration" => Shape::Custom(statements::variables),
        "if_statement" => Shape::Custom(|lowerer, node| lowerer.if_chain(node)),
        "for_statement" | "while_statement" | "do_statement" => Shape::Custom(statements::repeat),
        "enhanced_for_statement" => Shape::Custom(statements::for_each),
        "labeled_statement" => Shape::Custom(statements::labelled),
        "switch_expression" => Shape::Custom(statements::switch),
        "try_statement" | "try_with_resources_statement" => Shape::Custom(statements::attempt),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => Shape::Custom(declarations::class),
        "method_declaration" | "constructor_declaration" => Shape::Custom(declarations::method),
        _ => Shape::Unknown,
    }
}
