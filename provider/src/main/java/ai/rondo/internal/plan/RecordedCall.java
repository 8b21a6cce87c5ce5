package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One operator's turn in a recording: serves its requests, and notes what its step relies on. */
final class RecordedCall implements Call {
  private final Instruction.Apply instruction;
  private final Recording.Entry entry;
  private final Slots slots;

  private final RunControl control;
  private final List<Buffer.Memory> borrowed = new ArrayList<>();
  private final List<Buffer> computed = new ArrayList<>(1);
  private final List<Buffer> toNarrow = new ArrayList<>(0);
  private @Nullable Buffer overwritten;

  /** Whether the outputs will be the same on every replay, so that the step need run only now. */
  private boolean fixed;

  RecordedCall(
      Instruction.Apply instruction, Recording.Entry entry, Slots slots, RunControl control) {
    this.instruction = instruction;
    this.entry = entry;
    this.slots = slots;

    this.control = control;
    this.fixed = !instruction.random;
    for (int slot : instruction.reads) {
      fixed &= slots.isFixed(slot);
    }
  }

  void prepareAndRun() {
    if (instruction.schema != null) {
      InputTypes.check(
          instruction.schema,
          inputCount(),
          input -> has(input) ? tensorOrSequence(input).type() : null);
    }
    // What preparing allocates, and what a step that runs only once does, lives with the entry.
    Ledger outer = control.chargeTo(entry.ledger);
    Step step;
    try {
      step = narrowing(extending(instruction.operator.prepare(this)), toNarrow);
      control.chargeTo(fixed ? entry.ledger : outer);
      runFirst(step);
    } finally {
      control.chargeTo(outer);
    }
    if (fixed) {
      entry.keepResults();
    } else {
      entry.step = step;
      entry.watchLateOutputs();
    }
    for (Buffer.Memory memory : borrowed) {
      slots.arena.release(memory);
    }
  }

  private void runFirst(Step step) {
    try {
      step.run();
    } catch (InvalidDataException e) {
      if (!control.rehearses || !entry.lateOutputs.isEmpty()) {
        throw e;
      }
      for (Buffer output : computed) {
        output.clear();
      }
    }
  }

  /** A loop may donate another block on each run, so the room is made anew before each. */
  private Step extending(Step step) {
    Buffer output = overwritten;
    if (output == null) {
      return step;
    }
    Donation memory = (Donation) output.memory();
    return () -> {
      memory.extend(output.type(), output.size());
      step.run();
    };
  }

  private static Step narrowing(Step step, List<Buffer> outputs) {
    if (outputs.isEmpty()) {
      return step;
    }
    Buffer[] buffers = outputs.toArray(new Buffer[0]);
    return () -> {
      step.run();
      for (Buffer buffer : buffers) {
        Storage.narrow(buffer.type(), buffer.array(), buffer.size());
      }
    };
  }

  @Override
  public int inputCount() {
    return instruction.inputs.length;
  }

  @Override
  public boolean has(int input) {
    return input < inputCount() && instruction.inputs[input] != Plan.ABSENT;
  }

  @Override
  public Buffer input(int input) {
    Buffer value = tensorOrSequence(input);
    if (value.isSequence()) {
      throw new InvalidDataException(inputName(input) + " is a " + value + ", expected a tensor");
    }
    return value;
  }

  @Override
  public Buffer tensorOrSequence(int input) {
    if (!has(input)) {
      throw new InvalidModelException(inputName(input) + " is missing");
    }
    return slots.get(instruction.inputs[input]);
  }

  private String inputName(int input) {
    return instruction.schema == null ? "input " + input : instruction.schema.input(input).name();
  }

  @Override
  public Tensor valueOf(int input) {
    Buffer value = input(input);
    Tensor seen = value.toTensor();
    if (!isFixed(input)) {
      entry.before.add(Guard.sameElements(value, seen));
      entry.ledger.addOverhead((long) value.size() * Storage.of(value.type()).bytes());
    }
    return seen;
  }

  @Override
  public boolean isFixed(int input) {
    return !has(input) || slots.isFixed(instruction.inputs[input]);
  }

  @Override
  public void readsShapesOnly() {
    fixed = true;
  }

  @Override
  public boolean wants(int output) {
    return output < instruction.outputs.length && instruction.outputs[output] != Plan.ABSENT;
  }

  @Override
  public Buffer output(int output, ElementType type, int... shape) {
    entry.ledger.checkElements(Shapes.size(shape));
    Buffer buffer = fixed ? retained(type, shape) : scratch(type, shape);
    computed.add(buffer);
    if (Storage.isNarrow(type)) {
      toNarrow.add(buffer);
    }
    return define(output, buffer);
  }

  @Override
  public void view(int output, Buffer input, int... shape) {
    Buffer view = new Buffer(input.type(), shape, input.memory());
    if (view.size() != input.size()) {
      throw new InvalidDataException(input + " cannot take the shape " + Shapes.format(shape));
    }
    define(output, view);
  }

  @Override
  public @Nullable Buffer inPlace(int output, int input, int... shape) {
    int slot = instruction.inputs[input];
    if (!slots.isFreeAfter(slot, entry.pc)
        || Arrays.stream(instruction.reads).filter(read -> read == slot).count() > 1) {
      return null;
    }
    Buffer value = input(input);
    Buffer result = new Buffer(value.type(), shape, value.memory());
    overwritten = result;
    return define(output, result);
  }

  @Override
  public Buffer lateOutput(int output) {
    Buffer buffer = entry.ledger.newBuffer();
    (wants(output) ? entry.lateOutputs : entry.unguarded).add(buffer);
    return define(output, buffer);
  }

  private Buffer define(int output, Buffer buffer) {
    if (wants(output)) {
      slots.define(instruction.outputs[output], buffer, fixed, entry.pc);
    }
    return buffer;
  }

  @Override
  public Buffer scratch(ElementType type, int... shape) {
    Buffer.Memory memory = slots.arena.borrow(type, Shapes.size(shape), entry.pc);
    borrowed.add(memory);
    Buffer buffer = new Buffer(type, shape, memory);
    if (type == ElementType.STRING) {
      entry.unguarded.add(buffer);
    }
    return buffer;
  }

  @Override
  public Buffer retained(ElementType type, int... shape) {
    Ledger.Block block = entry.ledger.new Block();
    block.hold(type, Shapes.size(shape));
    return new Buffer(type, shape, block);
  }

  @Override
  public void flops(long count) {
    entry.flops += count;
  }

  @Override
  public RunContext context() {
    return control;
  }

  @Override
  public SubgraphRunner subgraph(String attribute) {
    Instruction.Subplan subplan = Objects.requireNonNull(instruction.subplans.get(attribute));
    Buffer[] captures = new Buffer[subplan.captures().length];
    Arrays.setAll(captures, i -> slots.get(subplan.captures()[i]));
    BodyRunner body = new BodyRunner(subplan.plan(), captures, entry.ledger, control);
    entry.bodies.add(body);
    return body;
  }
}
