package ai.rondo.internal.ops.control;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class ControlOperators {
  private ControlOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Loop" -> Loop::create;
      case "Scan" -> Scan::new;
      case "ConcatFromSequence" -> Sequences::concat;
      case "Optional" -> node -> Optionals::make;
      case "OptionalGetElement" -> node -> Optionals::element;
      case "OptionalHasElement" -> node -> Optionals::hasElement;
      case "SequenceAt" -> node -> Sequences::at;
      case "SequenceConstruct" -> node -> Sequences::construct;
      case "SequenceEmpty" -> Sequences::empty;
      case "SequenceErase" -> node -> Sequences::erase;
      case "SequenceInsert" -> node -> Sequences::insert;
      case "SequenceLength" -> node -> Sequences::length;
      case "SplitToSequence" -> Sequences::split;
      default -> null;
    };
  }
}
