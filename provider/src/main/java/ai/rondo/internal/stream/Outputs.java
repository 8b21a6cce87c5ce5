package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;

/** The checks on a step's outputs, and on the buffers that a caller gives for them. */
final class Outputs {
  private Outputs() {}

  /** Returns an output of a run, which must not be a sequence. */
  static Buffer tensorAt(StreamPlan plan, Workspace workspace, int output) {
    Buffer value = workspace.output(output);
    if (value.isSequence()) {
      throw new InvalidDataException(
          "output \""
              + plan.program.outputs().get(output).name()
              + "\" is a "
              + value
              + ", expected a tensor in a stream");
    }
    return value;
  }

  /** Checks that each of a caller's buffers is for an output. */
  static void checkNames(StreamPlan plan, Map<String, Tensor> buffers) {
    int found = 0;
    for (int i = 0; i < plan.results.size(); i++) {
      found += buffers.containsKey(plan.results.get(i)) ? 1 : 0;
    }
    if (found < buffers.size()) {
      buffers.keySet().forEach(name -> StreamPlan.requireAmong("an output", name, plan.results));
    }
  }

  /** Checks a caller's buffer against the type and shape of its output. */
  static void checkBuffer(String name, DenseTensor buffer, ElementType type, int[] shape) {
    if (!has(buffer, type, shape)) {
      throw new InvalidDataException(
          "the buffer for output \""
              + name
              + "\" is "
              + buffer
              + ", expected "
              + type
              + Shapes.format(shape));
    }
  }

  static boolean has(DenseTensor tensor, ElementType type, int[] shape) {
    return tensor.type() == type && Arrays.equals(tensor.dims(), shape);
  }
}
