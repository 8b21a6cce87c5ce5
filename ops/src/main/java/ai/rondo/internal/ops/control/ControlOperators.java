package ai.rondo.internal.ops.control;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ControlOperators {
  private ControlOperators() {}

  public static void register(Registry registry) {
    registry.add("Loop", Loop::create);
    registry.add("Scan", Scan::new);
    registry.add("ConcatFromSequence", Sequences::concat);
    registry.add("SequenceAt", node -> Sequences::at);
    registry.add("SequenceConstruct", node -> Sequences::construct);
    registry.add("SequenceEmpty", Sequences::empty);
    registry.add("SequenceInsert", node -> Sequences::insert);
    registry.add("SequenceLength", node -> Sequences::length);
    registry.add("SplitToSequence", Sequences::split);
  }
}
