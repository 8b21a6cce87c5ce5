package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No operator, forward or backward, keeps a caller's array in an idle workspace. */
class InputsAreLetGoTest {
  /** A session that has run, and the array of one of that run's inputs. */
  private record Fed(Specimen seed, Session session, String input, WeakReference<Object> array) {}

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIdleSessionHoldsNoInput(boolean vector) {
    SessionOptions options = SessionOptions.defaults().withVectorKernels(vector);
    List<Fed> fed = new ArrayList<>();
    for (Specimen seed : Seeds.withGradients(Seeds.all())) {
      Session session = Session.open(seed.model(), options);
      fed.addAll(runOnCopies(seed, session));
      fed.addAll(runOnCopies(seed, session));
    }
    System.gc();
    assertThat(fed)
        .hasSizeGreaterThan(500)
        .filteredOn(input -> !input.array().refersTo(null))
        .map(input -> input.input() + " of " + input.seed().model().graph().nodes().get(0).label())
        .isEmpty();
  }

  private static List<Fed> runOnCopies(Specimen seed, Session session) {
    Map<String, Value> inputs = new HashMap<>(seed.inputs());
    List<Fed> fed = new ArrayList<>();
    seed.inputs()
        .forEach(
            (name, value) -> {
              if (value instanceof Tensor tensor) {
                DenseTensor copy = DenseTensor.from(tensor.cast(tensor.type()));
                inputs.put(name, copy);
                fed.add(new Fed(seed, session, name, new WeakReference<>(copy.array())));
              }
            });
    session.runValues(inputs, RunOptions.defaults());
    return fed;
  }
}
