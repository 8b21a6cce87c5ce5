package ai.rondo.fuzz;

import static ai.rondo.fuzz.Verdict.attempt;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Limits;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import ai.rondo.training.Gradients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** Takes a specimen through sessions, streams and gradients, and fails on any fault. */
final class Exercise {
  static final SessionOptions OPTIONS =
      SessionOptions.defaults()
          .withThreads(1)
          .withLimits(
              Limits.defaults()
                  .withMaxTensorElements(1 << 18)
                  .withMaxRunBytes(16 << 20)
                  .withMaxLoopIterations(1000));
  static final RunOptions DEADLINE = RunOptions.defaults().withTimeout(Duration.ofSeconds(2));

  private final Model model;
  private final Map<String, Value> inputs;
  private final SplittableRandom random;
  private final SessionOptions options;

  private Exercise(Specimen specimen, long seed) {
    model = specimen.model();
    inputs = specimen.inputs();
    random = new SplittableRandom(seed);
    options = OPTIONS.withVectorKernels(random.nextBoolean());
  }

  /** Returns the specimen's outputs, or nothing if it is refused. */
  static Optional<Map<String, Value>> run(Specimen specimen, long seed) {
    return new Exercise(specimen, seed).run();
  }

  private Optional<Map<String, Value>> run() {
    Optional<Session> session = attempt(() -> Session.open(model, options));
    if (session.isEmpty()) {
      return Optional.empty();
    }
    Optional<Map<String, Value>> outputs = attempt(() -> session.get().runValues(inputs, DEADLINE));
    replay(session.get());
    attempt(() -> stream(session.get().stream(), tensors(inputs, tensor -> true)));
    if (outputs.isPresent() && !outputs.get().isEmpty() && !inputs.isEmpty()) {
      attempt(() -> feedBack(session.get(), first(outputs.get())));
      attempt(() -> differentiate(outputs.get()));
    }
    return outputs;
  }

  /** A session that has run before must answer other data as a new one does. */
  private void replay(Session used) {
    Oddities odd = new Oddities(random);
    Map<String, Value> other = new LinkedHashMap<>(inputs);
    other.replaceAll((name, value) -> value instanceof Tensor tensor ? odd.redrawn(tensor) : value);
    Optional<Map<String, Value>> replayed = attempt(() -> used.runValues(other, DEADLINE));
    Optional<Map<String, Value>> fresh = attempt(() -> runFresh(model, other));
    if (replayed.isPresent() && fresh.isPresent() && !isRandom()) {
      assertThat(replayed.get()).as("a second run").isEqualTo(fresh.get());
    }
  }

  private boolean isRandom() {
    return Graphs.allNodes(model.graph()).stream()
        .anyMatch(node -> node.opType().matches(".*Dropout|Random.*|Bernoulli|Multinomial"));
  }

  private Map<String, Value> runFresh(Model source, Map<String, Value> values) {
    return Session.open(source, options).runValues(values, DEADLINE);
  }

  /** Streams with an output carried over to the first input. */
  private Map<String, Tensor> feedBack(Session session, String output) {
    Map<String, Tensor> fed = tensors(inputs, tensor -> true);
    Tensor state = fed.remove(first(inputs));
    return stream(
        session.stream(
            Map.of(output, first(inputs)), state == null ? Map.of() : Map.of(first(inputs), state)),
        fed);
  }

  private static Map<String, Tensor> stream(SessionStream stream, Map<String, Tensor> fed) {
    stream.step(fed);
    stream.restore(stream.snapshot());
    return stream.step(fed);
  }

  private Map<String, Tensor> differentiate(Map<String, Value> outputs) {
    return gradients(new Specimen(model, inputs), outputs, options)
        .compute(tensors(inputs, tensor -> true), reals(outputs));
  }

  /** Differentiates all floating-point outputs by all weights and floating-point inputs. */
  static Gradients gradients(
      Specimen specimen, Map<String, Value> outputs, SessionOptions options) {
    List<String> by = new ArrayList<>(Gradients.weightsOf(specimen.model()));
    by.addAll(reals(specimen.inputs()).keySet());
    return Gradients.of(specimen.model(), List.copyOf(reals(outputs).keySet()), by, options);
  }

  static Map<String, Tensor> reals(Map<String, Value> values) {
    return tensors(values, tensor -> tensor.type().isFloatingPoint());
  }

  private static String first(Map<String, Value> values) {
    return values.keySet().iterator().next();
  }

  private static Map<String, Tensor> tensors(Map<String, Value> values, Predicate<Tensor> wanted) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    values.forEach(
        (name, value) -> {
          if (value instanceof Tensor tensor && wanted.test(tensor)) {
            tensors.put(name, tensor);
          }
        });
    return tensors;
  }
}
