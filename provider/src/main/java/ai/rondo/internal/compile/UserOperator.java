package ai.rondo.internal.compile;

import ai.rondo.CustomOperator;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Node;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adapts a user's operator, which takes and returns whole tensors, to the engine. */
final class UserOperator implements Operator {
  private final CustomOperator.Computation computation;
  private final int outputCount;

  UserOperator(CustomOperator operator, Node node) {
    this.computation = operator.load(node);
    this.outputCount = node.outputs().size();
  }

  @Override
  public Step prepare(Call call) {
    List<@Nullable Buffer> inputs = new ArrayList<>();
    for (int i = 0; i < call.inputCount(); i++) {
      inputs.add(call.optionalInput(i));
    }
    List<Buffer> outputs = IntStream.range(0, outputCount).mapToObj(call::lateOutput).toList();
    return () -> {
      List<@Nullable Tensor> arguments = new ArrayList<>();
      for (Buffer input : inputs) {
        arguments.add(input == null ? null : input.toTensor());
      }
      List<Tensor> results = computation.compute(arguments);
      if (results.size() < outputCount) {
        throw new InvalidDataException(
            "the operator returned " + results.size() + " outputs, expected " + outputCount);
      }
      for (int i = 0; i < outputCount; i++) {
        outputs.get(i).assign(results.get(i));
      }
    };
  }
}
