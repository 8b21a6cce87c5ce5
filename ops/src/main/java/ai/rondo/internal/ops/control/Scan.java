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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    private final Carried[] states = new Carried[stateCount];
    private final ScanInput[] slices = new ScanInput[inputAxes.length];
    private final Stack[] stacks;
    private final int length;

    /** Plans a pass. An output that nothing uses is null. */
    Pass(SubgraphRunner body, RunContext context, Buffer[] inputs, @Nullable Buffer[] outputs) {
      this.body = body;
      this.context = context;
      Arrays.setAll(states, i -> new Carried(body, i, i, inputs[i], outputs[i]));
      Arrays.setAll(
          slices, i -> new ScanInput(inputs[stateCount + i], inputAxes[i], body.newBuffer()));
      List<Stack> wanted = new ArrayList<>();
      for (int i = stateCount; i < outputs.length; i++) {
        if (outputs[i] != null) {
          wanted.add(new Stack(graph, i, outputAxes[i - stateCount], outputs[i]));
        }
      }
      stacks = wanted.toArray(new Stack[0]);
      length = ScanInput.commonLength(slices, "steps");
    }

    int length() {
      return length;
    }

    /** Scans the first so many steps. The scan outputs are zero past them. */
    void run(int steps) {
      Carried.start(states);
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
        for (Stack stack : stacks) {
          boolean reversed = outputReversed[stack.source - stateCount];
          stack.put(reversed ? steps - 1 - t : t, body.output(stack.source));
        }
      }
      Carried.finish(states);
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
      for (Stack stack : stacks) {
        if (sampled) {
          stack.open(body.output(stack.source), length);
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
