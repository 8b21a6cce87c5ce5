package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Graph;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Scan. The body takes the states and a slice of each scan input; it returns the next states and a
 * slice of each scan output.
 */
public final class Scan implements Operator {
  private final Graph graph;
  private final boolean batched;
  private final int stateCount;
  private final long[] inputAxes;
  private final boolean[] inputReversed;
  private final long[] outputAxes;
  private final boolean[] outputReversed;

  public Scan(NodeDefinition node) {
    Attributes attributes = node.attributes();
    batched = node.version() < 9;
    int firstInput = batched ? 1 : 0;
    int inputCount = node.inputCount() - firstInput;
    long scanInputs = attributes.getLong("num_scan_inputs");
    if (scanInputs < 1 || scanInputs > inputCount) {
      throw new InvalidModelException(
          "num_scan_inputs is " + scanInputs + ", expected 1 to " + inputCount);
    }
    stateCount = inputCount - (int) scanInputs;
    int scanOutputs = Math.max(node.outputCount() - stateCount, 0);
    Bodies.requireInputs(node, firstInput);
    graph = Bodies.signature(node, inputCount, stateCount + scanOutputs);
    inputAxes = perValue(attributes, "scan_input_axes", (int) scanInputs);
    inputReversed =
        directions(attributes, batched ? "directions" : "scan_input_directions", (int) scanInputs);
    outputAxes = perValue(attributes, "scan_output_axes", scanOutputs);
    outputReversed = directions(attributes, "scan_output_directions", scanOutputs);
  }

  @Override
  public Step prepare(Call call) {
    SubgraphRunner body = call.subgraph("body");
    if (batched) {
      return new BatchedScan(call, this, graph, body);
    }
    @Nullable Buffer[] outputs = call.lateOutputs(graph.outputs().size());
    Buffer[] inputs = new Buffer[inputCount()];
    // A state may be a sequence, as the tape of a backward pass is.
    Arrays.setAll(inputs, i -> i < stateCount ? call.tensorOrSequence(i) : call.input(i));
    Pass pass = new Pass(body, call.context(), inputs, outputs);
    return () -> pass.run(pass.length());
  }

  /** Returns the number of states and scan inputs together. */
  int inputCount() {
    return stateCount + inputAxes.length;
  }

  /** One pass of the body over inputs of fixed shapes. */
  final class Pass {
    private final SubgraphRunner body;
    private final RunContext context;
    private final Buffer[] inputs;
    private final @Nullable Buffer[] outputs;
    private final Carried[] states = new Carried[stateCount];
    private final ScanInput[] slices = new ScanInput[inputAxes.length];
    private final @Nullable Stack[] stacks = new Stack[outputAxes.length];
    private final int length;

    /** Plans a pass. An output that nothing uses is null. */
    Pass(SubgraphRunner body, RunContext context, Buffer[] inputs, @Nullable Buffer[] outputs) {
      this.body = body;
      this.context = context;
      this.inputs = inputs;
      this.outputs = outputs;
      Arrays.setAll(states, i -> new Carried(body, i, i));
      Arrays.setAll(
          slices, i -> new ScanInput(inputs[stateCount + i], inputAxes[i], body.newBuffer()));
      for (int i = 0; i < stacks.length; i++) {
        Buffer output = outputs[stateCount + i];
        stacks[i] =
            output == null
                ? null
                : new Stack(graph.outputs().get(stateCount + i), outputAxes[i], output);
      }
      length = ScanInput.commonLength(slices, "steps");
    }

    int length() {
      return length;
    }

    /** Scans the first so many steps. The scan outputs are zero past them. */
    void run(int steps) {
      for (int i = 0; i < stateCount; i++) {
        states[i].start(inputs[i]);
      }
      if (steps == 0) {
        openStacks(tryBody(), steps);
      }
      for (int t = 0; t < steps; t++) {
        Bodies.checkIterations(steps, context);
        for (int i = 0; i < slices.length; i++) {
          body.bind(stateCount + i, slices[i].read(inputReversed[i] ? steps - 1 - t : t));
        }
        Carried.iterate(body, states);
        if (t == 0) {
          openStacks(true, steps);
        }
        for (int i = 0; i < stacks.length; i++) {
          Stack stack = stacks[i];
          if (stack != null) {
            stack.put(outputReversed[i] ? steps - 1 - t : t, body.output(stateCount + i));
          }
        }
      }
      for (int i = 0; i < stateCount; i++) {
        Buffer output = outputs[i];
        if (output != null) {
          output.assign(states[i].current());
        }
      }
    }

    /** Runs the body on zeros to learn its shapes, and returns whether it accepted them. */
    private boolean tryBody() {
      for (int i = 0; i < slices.length; i++) {
        body.bind(stateCount + i, slices[i].blank());
      }
      try {
        Carried.trial(body, states);
        return true;
      } catch (InvalidDataException zerosDoNotSuit) {
        return false;
      }
    }

    private void openStacks(boolean sampled, int steps) {
      for (int i = 0; i < stacks.length; i++) {
        Stack stack = stacks[i];
        if (stack == null) {
          continue;
        }
        if (sampled) {
          stack.open(body.output(stateCount + i), length);
        } else {
          stack.openAsDeclared(length);
        }
        if (steps < length) {
          stack.output().clear();
        }
      }
    }
  }

  private static long[] perValue(Attributes attributes, String name, int count) {
    long[] values = attributes.getLongs(name);
    if (values.length != 0 && values.length != count) {
      throw new InvalidModelException(
          name + " has " + values.length + " values, expected " + count);
    }
    return Arrays.copyOf(values, count);
  }

  private static boolean[] directions(Attributes attributes, String name, int count) {
    long[] values = perValue(attributes, name, count);
    boolean[] reversed = new boolean[count];
    for (int i = 0; i < count; i++) {
      if (values[i] != 0 && values[i] != 1) {
        throw new InvalidModelException(name + "[" + i + "] is " + values[i] + ", expected 0 or 1");
      }
      reversed[i] = values[i] == 1;
    }
    return reversed;
  }
}
