package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.NodeProfile;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything that changes while a plan runs. One thread uses it at a time.
 *
 * <p>The first run for a set of input shapes is recorded: operators are prepared, buffers are laid
 * out, and whatever depends on shapes alone is computed. Later runs replay the remaining steps, and
 * allocate nothing.
 */
public final class Workspace implements AutoCloseable {
  private static final int UNCHANGED = Integer.MAX_VALUE;

  private final Plan plan;
  private final Ledger ledger;
  private final RunControl control;
  private final Slots slots;
  private final Recording recording;
  private final Recorder recorder;
  private final Buffer[] outputs;
  final Transfers transfers;
  private boolean recorded;

  /** The first instruction to read an input whose type or shape has changed since the last run. */
  private int changedAt = UNCHANGED;

  /** The program in whose pool this workspace waits between runs, if there is one. */
  @Nullable Program lender;

  public Workspace(Plan plan, Limits limits) {
    this(plan, limits, 1);
  }

  Workspace(Plan plan, Limits limits, int lanes) {
    this(plan, new Ledger(limits), lanes);
  }

  private Workspace(Plan plan, Ledger ledger, int lanes) {
    this(plan, ledger, new RunControl(ledger, plan.backend, lanes));
  }

  /** Makes a workspace. That of a loop's body takes the control of the run around it. */
  Workspace(Plan plan, Ledger ledger, RunControl control) {
    this.plan = plan;
    this.ledger = ledger;
    this.control = control;
    slots = new Slots(plan, new Arena(ledger));
    recording = new Recording(control);
    transfers = new Transfers(plan, slots, control);
    recorder = new Recorder(plan, slots, recording, ledger, control, transfers);
    outputs = new Buffer[plan.outputs.length];
  }

  /** Returns whether these inputs have the types and shapes that were bound last. */
  boolean fits(Value[] inputs) {
    for (int i = 0; i < inputs.length; i++) {
      Buffer bound = slots.find(plan.inputs[i]);
      boolean same =
          inputs[i] instanceof DenseTensor tensor
              ? isTensor(bound, tensor.type(), tensor.dims())
              : isSequence(bound, inputs[i].type());
      if (!same) {
        return false;
      }
    }
    return true;
  }

  boolean fits(ForeignTensor[] inputs) {
    for (int i = 0; i < inputs.length; i++) {
      if (!isTensor(slots.find(plan.inputs[i]), inputs[i].type(), inputs[i].shape())) {
        return false;
      }
    }
    return true;
  }

  /** Sets an input, without copying it. */
  void bind(int input, Value value) {
    if (value instanceof DenseTensor tensor) {
      bindTensor(input, tensor.type(), tensor.dims(), tensor.array());
    } else {
      bindSequence(input, (TensorSequence) value);
    }
  }

  void bind(int input, Buffer value) {
    if (value.isSequence()) {
      bindSequence(input, (TensorSequence) value.toValue());
    } else {
      bindTensor(input, value.type(), value.shape(), value.array());
    }
  }

  /** Sets an input to a spare buffer of a loop, whose elements the run may overwrite. */
  void donate(int input, Buffer spare) {
    if (spare.isSequence()) {
      bind(input, spare);
      return;
    }
    if (!isTensor(slots.find(plan.inputs[input]), spare.type(), spare.shape())) {
      replaceInput(input, new Buffer(spare.type(), spare.shape(), new Donation()));
    }
    ((Donation) slots.get(plan.inputs[input]).memory()).take((Ledger.Block) spare.memory());
  }

  /**
   * Returns an input that has memory of the workspace's own, for the caller to fill before each
   * run. So an input that is assembled from parts is pooled and counted with all the rest. The type
   * and shape are not held against the declared ones, and must be the same on every call.
   */
  public Buffer ownInput(int input, ElementType type, int[] shape) {
    if (slots.find(plan.inputs[input]) == null) {
      Device device = Storage.of(type) == Storage.FLOATS ? control.device : null;
      replaceInput(
          input, new Buffer(type, shape, ledger.newBlock(device, type, Shapes.size(shape))));
    }
    return slots.get(plan.inputs[input]);
  }

  private void bindTensor(int input, ElementType type, int[] shape, Object array) {
    if (!isTensor(slots.find(plan.inputs[input]), type, shape)) {
      replaceInput(input, new Buffer(type, shape.clone(), new Buffer.Memory()));
    }
    slots.get(plan.inputs[input]).memory().array = array;
  }

  private void bindSequence(int input, TensorSequence sequence) {
    if (!isSequence(slots.find(plan.inputs[input]), sequence.type())) {
      replaceInput(input, new Buffer(sequence.type(), new int[0], new Buffer.Memory()));
    }
    slots.get(plan.inputs[input]).assign(sequence);
  }

  private void replaceInput(int input, Buffer buffer) {
    slots.setInput(plan.inputs[input], buffer);
    changedAt = Math.min(changedAt, plan.firstUse[plan.inputs[input]]);
  }

  private static boolean isTensor(@Nullable Buffer bound, ElementType type, int[] shape) {
    return bound != null
        && bound.type() == type
        && !bound.isSequence()
        && Arrays.equals(bound.shape(), shape);
  }

  private static boolean isSequence(@Nullable Buffer bound, ElementType type) {
    return bound != null && bound.type() == type && bound.isSequence();
  }

  /** Lets go of the caller's values, and of all else that the ledger doesn't count. */
  void letGo() {
    for (int slot : plan.inputs) {
      Buffer input = slots.find(slot);
      if (input != null) {
        if (!(input.memory() instanceof Ledger.Block)) {
          input.memory().array = Buffer.Memory.EMPTY;
        }
        HeldSequences.forget(input);
      }
    }
    recording.letGo();
  }

  /** Runs the plan on the bound inputs. */
  public void run(long timeoutNanos) {
    run(timeoutNanos, false);
  }

  /** Runs the plan on copies of these inputs, until it ends or is terminated. */
  void run(ForeignTensor[] inputs, BooleanSupplier terminated) {
    for (int i = 0; i < inputs.length; i++) {
      inputs[i].copyTo(ownInput(i, inputs[i].type(), inputs[i].shape()));
    }
    control.terminated = terminated;
    run(RunControl.NO_TIMEOUT);
  }

  private void run(long timeoutNanos, boolean timed) {
    boolean reused = recorded;
    control.start(timeoutNanos);
    try {
      execute(timed);
    } catch (LimitExceededException e) {
      if (!ledger.takeRefusal() || !reused) {
        throw e;
      }
      // What earlier runs left must not count against this one, so it starts over with nothing.
      control.discard();
      control.dropCharges();
      execute(timed);
    } finally {
      control.finish();
      if (!recorded) {
        drop();
      }
    }
  }

  void execute(boolean timed) {
    control.checkCancelled();
    boolean replayable = recorded;
    // Until this run ends well, the recording may be half written.
    recorded = false;
    int resumeAt = 0;
    if (replayable) {
      resumeAt =
          changedAt == UNCHANGED ? recording.replay(timed) : recording.replayBefore(changedAt);
    }
    changedAt = UNCHANGED;
    if (resumeAt != Recording.COMPLETE) {
      recorder.recordFrom(resumeAt, outputs);
      checkOutputs();
    }
    recorded = true;
  }

  private void checkOutputs() {
    long bytes = 0;
    for (Buffer output : outputs) {
      bytes += (long) output.size() * Storage.of(output.type()).bytes();
    }
    ledger.checkCopies(bytes);
  }

  /** Returns the outputs. They are valid until the next run, and may share memory with inputs. */
  public Buffer[] outputs() {
    return outputs;
  }

  /** Returns whether an output is the same on every run, so that in lock-step it has no lanes. */
  public boolean isFixed(int output) {
    return slots.isFixed(plan.outputs[output]);
  }

  /** Returns the bytes of the tensors that this workspace holds. */
  public long bytes() {
    return ledger.bytes();
  }

  /** Returns all the bytes that an idle workspace keeps alive. */
  long heldBytes() {
    return ledger.bytes() + ledger.overhead();
  }

  /** Goes back to the pool that lent it. One that none lent, or whose run failed, is dropped. */
  @Override
  public void close() {
    if (lender != null && recorded) {
      letGo();
      lender.pool.giveBack(this);
    } else {
      drop();
    }
  }

  /** Offers all that it holds off the heap for reuse. */
  void drop() {
    control.discard();
    release();
  }

  void release() {
    recorded = false;
    recording.release();
    slots.rewind(0);
    ledger.releaseOffHeap();
  }

  /** Makes the next run record from the start. */
  void discardRecording() {
    recorded = false;
  }

  /** Returns the operations of the last run; see {@link Recording.Entry#takeFlops}. */
  long takeFlops() {
    return recording.entries().stream().mapToLong(Recording.Entry::takeFlops).sum();
  }

  /** Times the steps over several replays of the bound inputs. */
  List<NodeProfile> profile(int runs) {
    control.countsFlops = true;
    try {
      run(RunControl.NO_TIMEOUT);
    } finally {
      control.countsFlops = false;
    }
    recording.entries().forEach(entry -> entry.nanos = 0);
    recording.seal(/* joins= */ false);
    for (int run = 0; run < runs; run++) {
      run(RunControl.NO_TIMEOUT, true);
    }
    recording.seal(/* joins= */ true);
    List<NodeProfile> profiles = new ArrayList<>();
    for (Recording.Entry entry : recording.entries()) {
      if (entry.pc < plan.code.length && plan.code[entry.pc] instanceof Instruction.Apply apply) {
        String outputs =
            Arrays.stream(apply.outputs)
                .filter(slot -> slot != Plan.ABSENT)
                .mapToObj(slot -> slots.get(slot).toString())
                .collect(Collectors.joining(", "));
        profiles.add(
            new NodeProfile(
                apply.name,
                apply.operatorName,
                outputs,
                entry.takeFlops(),
                entry.nanos / runs,
                Plan.precisionOf(apply.narrowest)));
      }
    }
    return profiles;
  }
}
