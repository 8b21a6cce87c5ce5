package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loop. The body takes the iteration number, the condition and the carried values; it returns the
 * next condition, the carried values and the scan outputs.
 *
 * <p>A false condition from the body ends the loop even if the node has no condition input, as it
 * does in ONNX's reference evaluator and in onnxruntime.
 */
public final class Loop implements Step {
  private final SubgraphRunner body;
  private final RunContext context;
  private final @Nullable Buffer tripCount;
  private final @Nullable Buffer firstCondition;
  private final Buffer iteration;
  private final Buffer condition;
  private final Carried[] carried;
  private final GrowingStack[] scans;

  private Loop(Call call, Graph graph, int carriedCount) {
    body = call.subgraph("body");
    context = call.context();
    tripCount = call.has(0) ? InputChecks.scalar("M", call.input(0)) : null;
    firstCondition = call.has(1) ? InputChecks.scalar("cond", call.input(1)) : null;
    iteration = oneElement(ElementType.INT64, 0, graph.inputs().get(0));
    condition = oneElement(ElementType.BOOL, 1, graph.inputs().get(1));
    carried = new Carried[carriedCount];
    @Nullable Buffer[] outputs = call.lateOutputs(graph.outputs().size() - 1);
    List<GrowingStack> wanted = new ArrayList<>();
    for (int i = 0; i < outputs.length; i++) {
      Buffer output = outputs[i];
      if (i < carriedCount) {
        carried[i] = new Carried(body, 2 + i, 1 + i, call.tensorOrSequence(2 + i), output);
      } else if (output != null) {
        wanted.add(new GrowingStack(graph, 1 + i, body, output));
      }
    }
    scans = wanted.toArray(new GrowingStack[0]);
  }

  public static Operator create(NodeDefinition node) {
    int carriedCount = Math.max(node.inputCount() - 2, 0);
    Bodies.requireInputs(node, 2);
    Graph graph =
        Bodies.signature(node, 2 + carriedCount, 1 + Math.max(node.outputCount(), carriedCount));
    return call -> new Loop(call, graph, carriedCount);
  }

  @Override
  public void run() {
    long trips = tripCount == null ? Long.MAX_VALUE : tripCount.longs()[0];
    boolean keepGoing = firstCondition == null || firstCondition.longs()[0] != 0;
    Carried.start(carried);
    long count = 0;
    for (; keepGoing && count < trips; count++) {
      Bodies.checkIterations(count + 1, context);
      bindCounters(count);
      Carried.iterate(body, carried);
      keepGoing = isTrue(body.output(0));
      for (GrowingStack scan : scans) {
        scan.add(Shapes.dimension(count), trips);
      }
    }
    finishScans(count);
    Carried.finish(carried);
  }

  /**
   * Writes the scan outputs. After zero iterations they are empty, and take their type and shape
   * from the body's declarations or, if it has none, from a trial run of the body.
   */
  private void finishScans(long count) {
    boolean sampled = count > 0;
    for (GrowingStack scan : scans) {
      if (count == 0 && scan.isDeclared()) {
        scan.finishAsDeclared();
        continue;
      }
      if (!sampled) {
        bindCounters(0);
        Carried.trial(body, carried);
        sampled = true;
      }
      scan.finish(Shapes.dimension(count));
    }
  }

  private void bindCounters(long count) {
    iteration.longs()[0] = count;
    body.bind(0, iteration);
    body.bind(1, condition);
  }

  private static boolean isTrue(Buffer condition) {
    if (InputChecks.scalar("the body's condition", condition).type() != ElementType.BOOL) {
      throw new InvalidDataException("the body's condition is " + condition + ", expected a bool");
    }
    return condition.longs()[0] != 0;
  }

  /** Returns a scalar, or a list of one if that is what the body declares. */
  private static Buffer oneElement(ElementType type, long value, ValueInfo declared) {
    List<Dimension> shape =
        declared.type() instanceof ValueType.OfTensor tensor ? tensor.shape() : null;
    Tensor scalar = Tensor.of(new long[] {value}).cast(type);
    return Buffer.over(shape != null && shape.size() == 1 ? scalar.reshape(1) : scalar);
  }
}
