package ai.rondo.benchmark;

/**
 * Says that a comparison doesn't exist for a model, because OpenVINO can't run it or because it has
 * no stream. That leaves a blank, where any other exception fails the benchmark.
 */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String message) {
    super(message);
  }
}
