//! Replaces an `if` whose whole condition is a constant with the side that is taken.
//!
//! A driver would drop it too, but only after inlining it at every call, which on lavapipe is
//! nearly half of the time that it takes to make a simulation.

use std::collections::HashSet;

use naga::compact::{KeepUnused, compact};
use naga::{Block, Expression, Handle, Literal, Module, Statement};

pub(super) fn prune(module: &mut Module) {
    let Module { functions, entry_points, constants, global_expressions, .. } = module;
    let entries = entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let known = |condition: Handle<Expression>| {
            let value = match &function.expressions[condition] {
                Expression::Constant(constant) => &global_expressions[constants[*constant].init],
                other => other,
            };
            if let Expression::Literal(Literal::Bool(value)) = *value { Some(value) } else { None }
        };
        let mut kept = HashSet::new();
        prune_block(&mut function.body, &known, &mut kept);
        // A name would keep an expression whose statement has gone.
        function.named_expressions.retain(|expression, _| kept.contains(expression));
    }
    compact(module, KeepUnused::No);
}

/// Whether the block never runs off its end. What follows such a statement is dropped too, since a
/// browser warns of it.
fn prune_block(
    block: &mut Block,
    known: &impl Fn(Handle<Expression>) -> Option<bool>,
    kept: &mut HashSet<Handle<Expression>>,
) -> bool {
    let last = block.iter_mut().position(|statement| {
        if let Statement::If { condition, accept, reject } = statement
            && let Some(taken) = known(*condition)
        {
            *statement = Statement::Block(std::mem::take(if taken { accept } else { reject }));
        }
        match statement {
            Statement::If { accept, reject, .. } => {
                prune_block(accept, known, kept) & prune_block(reject, known, kept)
            }
            Statement::Block(body) => prune_block(body, known, kept),
            Statement::Loop { body, .. } => {
                prune_block(body, known, kept);
                false
            }
            Statement::Emit(expressions) => {
                kept.extend(expressions.clone());
                false
            }
            other => other.is_terminator(),
        }
    });
    last.inspect(|last| block.cull(last + 1..)).is_some()
}

#[test]
fn only_what_a_constant_switches_off_is_taken_out() {
    let text = "
        const ON = true;
        const ROWS = 0u;
        fn on() {} fn off() {} fn empty() {} fn unknown() {}
        @compute @workgroup_size(1)
        fn main(@builtin(local_invocation_index) lane: u32) {
            if ON { on(); } else { off(); }
            loop { if ROWS > 0u { empty(); } else if lane > 0u { unknown(); } break; }
        }";
    let mut module = naga::front::wgsl::parse_str(text).unwrap();
    prune(&mut module);
    let mut names: Vec<&str> =
        module.functions.iter().filter_map(|(_, function)| function.name.as_deref()).collect();
    names.sort();
    assert_eq!(names, ["on", "unknown"]);
}
