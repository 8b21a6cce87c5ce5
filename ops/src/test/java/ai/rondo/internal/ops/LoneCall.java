package ai.rondo.internal.ops;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Plays the engine's part for one operator. Before each run it spoils the memory whose contents the
 * engine doesn't promise, so that an operator which relies on them gives a wrong result.
 */
final class LoneCall implements NodeDefinition, Call, RunContext {
  private final SingleNode node;
  private final Schema schema;
  private final Attributes attributes;
  private final Backend backend;
  private final Tensor[] operands;
  private final Buffer[] inputs;
  private final Buffer[] outputs;
  private final List<Buffer> leftovers = new ArrayList<>();
  private final List<Buffer> computed = new ArrayList<>();

  /** How often the operator has asked whether the run is cancelled. */
  int checks;

  LoneCall(SingleNode node, Schema schema, Backend backend, Tensor[] operands) {
    this.node = node;
    this.schema = schema;
    this.backend = backend;
    this.operands = operands;
    attributes = new Attributes(node.attributes(), schema.attributes());
    inputs = new Buffer[operands.length];
    Arrays.setAll(inputs, i -> has(i) ? Buffer.over(operands[i].cast(operands[i].type())) : null);
    outputs = new Buffer[node.outputs()];
  }

  /** Runs a step that was prepared on this call, and returns its outputs. */
  List<Tensor> run(Step step) {
    leftovers.forEach(LoneCall::spoil);
    step.run();
    for (Buffer output : computed) {
      Storage.narrow(output.type(), output.array(), output.size());
    }
    for (int i = 0; i < inputs.length; i++) {
      if (has(i) && inputs[i].array() != Buffer.Memory.EMPTY) {
        assertThat(inputs[i].toTensor()).as("input %d after the run", i).isEqualTo(operands[i]);
      }
    }
    return Arrays.stream(outputs).map(Buffer::toTensor).toList();
  }

  private static void spoil(Buffer buffer) {
    if (buffer.array() instanceof String[] strings) {
      Arrays.fill(strings, "left over");
    } else {
      for (int i = 0; i < buffer.size(); i++) {
        Storage.set(buffer.array(), i, buffer.type().isFloatingPoint() ? Double.NaN : 77);
      }
    }
  }

  @Override
  public int version() {
    return schema.version();
  }

  @Override
  public Attributes attributes() {
    return attributes;
  }

  @Override
  public int inputCount() {
    return operands.length;
  }

  @Override
  public int outputCount() {
    return outputs.length;
  }

  @Override
  public boolean has(int input) {
    return input < operands.length && operands[input] != null;
  }

  @Override
  public Set<ElementType> outputTypes() {
    return schema.outputs().get(0).types();
  }

  @Override
  public boolean names(int output) {
    return wants(output);
  }

  @Override
  public boolean wants(int output) {
    return output < outputs.length;
  }

  @Override
  public Tensor constant(int input) {
    return has(input) && isFixed(input) ? operands[input] : null;
  }

  @Override
  public <T> T packed(int input, Object key, Function<DenseTensor, T> pack) {
    inputs[input].memory().array = Buffer.Memory.EMPTY;
    return pack.apply(DenseTensor.from(constant(input)));
  }

  @Override
  public WeightFormat formatOf(int input, int line, int depth, int columns) {
    return backend.formatFor(constant(input), line, depth, columns);
  }

  @Override
  public Backend backend() {
    return backend;
  }

  @Override
  public Buffer input(int input) {
    return inputs[input];
  }

  @Override
  public Buffer tensorOrSequence(int input) {
    return inputs[input];
  }

  @Override
  public Tensor valueOf(int input) {
    return operands[input];
  }

  @Override
  public boolean isFixed(int input) {
    return !has(input) || (node.weights() && input > 0);
  }

  @Override
  public void readsShapesOnly() {}

  @Override
  public void useBackEnd() {}

  @Override
  public void useBackEndToMove() {}

  @Override
  public Buffer describe(int input) {
    return inputs[input];
  }

  @Override
  public boolean isSequence(int input) {
    return false;
  }

  @Override
  public Scratch backEndScratch() {
    return kernelScratch();
  }

  @Override
  public void flush() {}

  @Override
  public Buffer output(int output, ElementType type, int... shape) {
    Buffer buffer = scratch(type, shape);
    computed.add(buffer);
    return define(output, buffer);
  }

  @Override
  public void view(int output, Buffer input, int... shape) {
    Buffer view = define(output, new Buffer(input.type(), shape, input.memory()));
    assertThat(view.size()).as("the size of a view").isEqualTo(input.size());
  }

  @Override
  public Buffer inPlace(int output, int input, int... shape) {
    return null;
  }

  @Override
  public Buffer lateOutput(int output) {
    return define(output, retained(ElementType.FLOAT, 0));
  }

  private Buffer define(int output, Buffer buffer) {
    if (wants(output)) {
      outputs[output] = buffer;
    }
    return buffer;
  }

  @Override
  public Buffer scratch(ElementType type, int... shape) {
    Buffer buffer = retained(type, shape);
    leftovers.add(buffer);
    return buffer;
  }

  @Override
  public Buffer retained(ElementType type, int... shape) {
    return Buffer.over(Tensor.zeros(type, shape));
  }

  @Override
  public void flops(long count) {}

  @Override
  public RunContext context() {
    return this;
  }

  @Override
  public SubgraphRunner subgraph(String attribute) {
    throw new UnsupportedOperationException("a body needs the provider's planner");
  }

  @Override
  public void checkCancelled() {
    checks++;
  }

  @Override
  public long maxLoopIterations() {
    return Long.MAX_VALUE;
  }

  @Override
  public void charge(long bytes) {}
}
