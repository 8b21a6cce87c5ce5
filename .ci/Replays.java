import ai.rondo.conformance.CaseResult;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Engine;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs each case in some folders twice. Its steps are recorded on other floats than its own, and
 * their replay must give the case's outputs. It says which kernels run.
 */
final class Replays {
  private Replays() {}

  public static void main(String[] folders) {
    System.out.println("kernels: " + Backends.create(true, 1).description());
    List<CaseResult> results = new ArrayList<>();
    for (String folder : folders) {
      for (ConformanceCase found : ConformanceCase.find(Path.of(folder))) {
        CaseResult result = found.run(Replays::load);
        System.out.println(result);
        results.add(result);
      }
    }
    System.out.printf(
        "%d passed, %d failed, %d skipped%n",
        CaseResult.count(results, CaseResult.Status.PASSED),
        CaseResult.count(results, CaseResult.Status.FAILED),
        CaseResult.count(results, CaseResult.Status.SKIPPED));
  }

  private static Engine.Instance load(Model model) {
    Engine.Instance session = Engine.rondo().load(model);
    return inputs -> {
      Map<String, Value> others = new HashMap<>(inputs);
      others.replaceAll((name, value) -> halved(value));
      try {
        session.run(others);
      } catch (InvalidDataException e) {
        // A loop that stops on its data may not suit these floats. The next run records anew.
      }
      return session.run(inputs);
    };
  }

  private static Value halved(Value value) {
    if (!(value instanceof Tensor tensor) || !tensor.type().isFloatingPoint()) {
      return value;
    }
    double[] halves = Arrays.stream(tensor.toDoubleArray()).map(x -> x / 2).toArray();
    return Tensor.wrap(halves, tensor.shape()).cast(tensor.type());
  }
}
