package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.lanes.LaneCall;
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
  private final Recorder recorder;
  private final List<Buffer.Memory> borrowed = new ArrayList<>();
  private final List<Buffer> computed = new ArrayList<>(1);
  private final List<Buffer> toNarrow = new ArrayList<>(0);
  private @Nullable Buffer overwritten;

  /** Whether the outputs will be the same on every replay, so that the step need run only now. */
  private boolean fixed;

  /** The device in whose memory this node's floats lie, or null if they are on the heap. */
  private @Nullable Device device;

  /** Whether the step reads or writes anything that changes from run to run, other than regions. */
  private boolean touchesHeap;

  RecordedCall(Instruction.Apply instruction, Recording.Entry entry, Recorder recorder) {
    this.instruction = instruction;
    this.entry = entry;
    this.slots = recorder.slots();
    this.control = recorder.control();
    this.recorder = recorder;
    this.fixed = !instruction.random;
    for (int slot : instruction.reads) {
      fixed &= slots.isFixed(slot);
    }
  }

  void prepareAndRun() {
    if (instruction.schema != null) {
      InputTypes.check(
          instruction.schema, inputCount(), input -> has(input) ? stored(input).type() : null);
    }
    // What preparing allocates, and what a step that runs only once does, lives with the entry.
    Ledger outer = control.chargeTo(entry.ledger);
    Step step;
    try {
      step = narrowing(restarting(extending(prepare())), toNarrow);
      control.flush();
      control.chargeTo(fixed ? entry.ledger : outer);
      runFirst(step);
    } finally {
      control.chargeTo(outer);
    }
    if (fixed) {
      entry.keepResults();
    } else if (entry.commands != null) {
      entry.ledger.addOverhead(entry.commands.bytes());
    } else {
      entry.step = device == null || step == Step.NONE ? step : Step.inOrder(step, control::flush);
      entry.watchLateOutputs();
    }
    for (Buffer.Memory memory : borrowed) {
      slots.arena.release(memory);
    }
  }

  private Step prepare() {
    if (fixed || !recorder.hasLanes()) {
      return instruction.operator.prepare(this);
    }
    if (instruction.random) {
      throw new UnsupportedModelException("draws random numbers");
    }
    return LaneCall.prepare(instruction.operator, this, control.lanes);
  }

  private void runFirst(Step step) {
    try {
      if (device != null && !fixed && !touchesHeap && step != Step.NONE) {
        entry.commands = device.record(step);
      } else {
        step.run();
      }
    } catch (InvalidDataException e) {
      if (!control.rehearses || !entry.lateOutputs.isEmpty()) {
        throw e;
      }
      for (Buffer output : computed) {
        output.clear();
      }
    }
    control.flush();
  }

  /** Tells the bodies, before each run of a loop, that what they take from outside may be new. */
  private Step restarting(Step step) {
    BodyRunner[] bodies = entry.bodies.toArray(new BodyRunner[0]);
    return bodies.length == 0
        ? step
        : () -> {
          for (BodyRunner body : bodies) {
            body.restart();
          }
          step.run();
        };
  }

  /** A loop may donate another block on each run, so the room is made anew before each. */
  private Step extending(Step step) {
    Buffer output = overwritten;
    if (output == null || !(output.memory() instanceof Donation memory)) {
      return step;
    }
    return () -> {
      memory.extend(output.type(), output.size());
      step.run();
    };
  }

  private Step narrowing(Step step, List<Buffer> outputs) {
    if (outputs.isEmpty()) {
      return step;
    }
    Buffer[] buffers = outputs.toArray(new Buffer[0]);
    ArrayKernels kernels = recorder.plan().backend.arrays();
    return () -> {
      step.run();
      for (Buffer buffer : buffers) {
        if (buffer.array() instanceof Region region) {
          Op rounding = buffer.type() == ElementType.FLOAT16 ? Op.TO_FLOAT16 : Op.TO_BFLOAT16;
          kernels.map(rounding, 0, 0, region, 0, region, 0, buffer.size());
        } else {
          Storage.narrow(buffer.type(), buffer.array(), buffer.size());
        }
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
  public void useBackEnd() {
    device = control.device;
  }

  /**
   * Fixed values are moved once, where they lie. In a loop's body the largest input decides: to
   * append a row to a long tensor on the heap, or to take one from it, must not copy all of it on
   * each trip.
   */
  @Override
  public void useBackEndToMove() {
    Buffer largest = null;
    for (int input = 0; input < inputCount(); input++) {
      if (!isFixed(input)
          && Storage.of(stored(input).type()) == Storage.FLOATS
          && (largest == null || stored(input).size() > largest.size())) {
        largest = stored(input);
      }
    }
    if (largest != null && (!entry.ledger.isInBody() || Transfers.isOnBackEnd(largest))) {
      useBackEnd();
    }
  }

  @Override
  public Buffer input(int input) {
    describe(input);
    return tensorOrSequence(input);
  }

  @Override
  public Buffer describe(int input) {
    Buffer value = stored(input);
    if (value.isSequence()) {
      throw new InvalidDataException(inputName(input) + " is a " + value + ", expected a tensor");
    }
    return value;
  }

  @Override
  public boolean isSequence(int input) {
    return stored(input).isSequence();
  }

  @Override
  public Buffer tensorOrSequence(int input) {
    Buffer stored = stored(input);
    if (fixed && !isFixed(input)) {
      return stored; // The step reads only its shape.
    }
    Buffer value = recorder.transfers().place(instruction.inputs[input], device != null, entry);
    touchesHeap |= !isFixed(input) && !Transfers.isOnBackEnd(value);
    return value;
  }

  private Buffer stored(int input) {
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
    Buffer value = describe(input);
    Tensor seen = value.toTensor();
    if (!isFixed(input)) {
      entry.before.add(
          Guard.sameElements(
              recorder.transfers().place(instruction.inputs[input], false, entry), seen));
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
    touchesHeap |= !Transfers.isOnBackEnd(buffer);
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
    Buffer value = input(input);
    if (fixed
        || recorder.plan().lastUse[slot] != entry.pc
        || !Arena.canTakeOver(value.memory(), Shapes.size(shape))) {
      return null;
    }
    int readings = 0;
    for (int read : instruction.reads) {
      readings += read == slot ? 1 : 0;
    }
    if (readings > 1) {
      return null;
    }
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
    return borrow(device, type, shape);
  }

  @Override
  public Scratch backEndScratch() {
    return (type, length) -> borrow(control.device, type, length)::array;
  }

  private Buffer borrow(@Nullable Device wanted, ElementType type, int... shape) {
    Buffer.Memory memory =
        slots.arena.borrow(
            Storage.of(type) == Storage.FLOATS ? wanted : null, type, Shapes.size(shape), entry.pc);
    borrowed.add(memory);
    Buffer buffer = new Buffer(type, shape, memory);
    if (type == ElementType.STRING) {
      entry.unguarded.add(buffer);
    }
    return buffer;
  }

  @Override
  public Buffer retained(ElementType type, int... shape) {
    Device wanted = Storage.of(type) == Storage.FLOATS ? device : null;
    Buffer buffer =
        new Buffer(type, shape, entry.ledger.newBlock(wanted, type, Shapes.size(shape)));
    if (wanted != null) {
      buffer.clear();
    }
    return buffer;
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
    Arrays.setAll(captures, i -> recorder.transfers().place(subplan.captures()[i], false, entry));
    BodyRunner body = new BodyRunner(subplan.plan(), captures, entry.ledger, control);
    entry.bodies.add(body);
    return body;
  }
}
