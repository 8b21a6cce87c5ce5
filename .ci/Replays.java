import ai.rondo.conformance.CaseResult;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Engine;
import ai.rondo.graph.Model;
import ai.rondo.internal.kernel.Backends;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each case in some folders twice, so that its steps are recorded and then replayed. The two
 * runs must have the same bits, and give the case's outputs. It says which kernels run.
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
      var recorded = session.run(inputs);
      if (!session.run(inputs).equals(recorded)) {
        throw new IllegalStateException("the replay differs from the first run");
      }
      return recorded;
    };
  }
}
