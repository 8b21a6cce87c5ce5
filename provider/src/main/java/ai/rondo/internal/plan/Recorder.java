package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.lanes.LaneCall;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;

/**
 * Walks a plan for the bound inputs, preparing and running each operator, and fills the recording.
 */
record Recorder(
    Plan plan,
    Slots slots,
    Recording recording,
    Ledger ledger,
    RunControl control,
    Transfers transfers) {
  /**
   * Runs the plan from an instruction to its end, and finds its outputs. Everything before that has
   * just run.
   */
  void recordFrom(int start, Buffer[] outputs) {
    recording.truncate(start);
    slots.rewind(start);
    int pc = start;
    while (pc < plan.code.length) {
      int next = execute(plan.code[pc], pc);
      slots.advance(pc, next);
      pc = next;
    }
    // A loop reads its body's results in Java. Others are copied out from where they lie.
    Recording.Entry end = newEntry(pc, "the outputs");
    for (int i = 0; i < outputs.length; i++) {
      int slot = plan.outputs[i];
      outputs[i] = ledger.isInBody() ? transfers.place(slot, false, end) : slots.get(slot);
    }
    recording.seal(/* joins= */ true);
  }

  /**
   * Returns whether values that are not fixed have lanes. A body that runs in lock-step is fixed.
   */
  boolean hasLanes() {
    return control.lanes > 1 && !ledger.isInBody();
  }

  /** Runs one instruction and returns the next. */
  private int execute(Instruction instruction, int pc) {
    if (instruction instanceof Instruction.Join join) {
      for (int i = 0; i < join.reads.length; i++) {
        slots.define(join.outputs[i], slots.get(join.reads[i]), slots.isFixed(join.reads[i]), pc);
      }
      return join.next;
    }
    if (instruction instanceof Instruction.Branch branch) {
      return decide(branch, pc) ? pc + 1 : branch.otherwise;
    }
    Instruction.Apply apply = (Instruction.Apply) instruction;
    try {
      control.checkCancelled();
      new RecordedCall(apply, newEntry(pc, apply.label), this).prepareAndRun();
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Failures.at(apply.label, e);
    }
    return pc + 1;
  }

  private boolean decide(Instruction.Branch branch, int pc) {
    Buffer given = slots.get(branch.reads[0]);
    Buffer condition =
        hasLanes() && !slots.isFixed(branch.reads[0]) ? common(branch, given) : given;
    if (condition.isSequence() || condition.type() != ElementType.BOOL || condition.size() != 1) {
      throw new InvalidDataException(
          branch.label + ": cond is " + condition + ", expected one bool");
    }
    if (!slots.isFixed(branch.reads[0])) {
      newEntry(pc, branch.label).before.add(Guard.sameElements(given, given.toTensor()));
    }
    return condition.longs()[0] != 0;
  }

  private static Buffer common(Instruction.Branch branch, Buffer lanes) {
    try {
      return Buffer.over(LaneCall.common(lanes.toTensor()));
    } catch (InvalidDataException e) {
      throw Failures.at(branch.label, e);
    }
  }

  private Recording.Entry newEntry(int pc, String label) {
    Recording.Entry entry = new Recording.Entry(pc, label, ledger.child());
    recording.add(entry);
    return entry;
  }
}
