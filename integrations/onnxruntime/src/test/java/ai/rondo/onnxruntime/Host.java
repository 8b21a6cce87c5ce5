package ai.rondo.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.OnnxRuntimeEngine;
import ai.rondo.graph.Model;
import ai.rondo.onnxruntime.RondoProvider.Claim;
import ai.rondo.onnxruntime.RondoProvider.Partition;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.List;
import java.util.Map;

/** onnxruntime with Rondo in it. Each run is checked, and returns the partitions that did it. */
final class Host {
  private RondoProvider provider;

  List<Partition> partitions() {
    return provider.partitions();
  }

  /** Runs with {@link Claim#ALL}, and compares with stock onnxruntime. */
  List<Partition> runBesideStock(Model model, Map<String, Tensor> inputs) {
    assertClose(engine(Claim.ALL).run(model, inputs), Engine.onnxruntime().run(model, inputs));
    return partitions();
  }

  OnnxRuntimeEngine engine(Claim claim) {
    return Engine.onnxruntime()
        .withoutGuards()
        .withSetup(options -> provider = RondoProvider.addTo(options, claim));
  }

  List<Partition> run(Model model, Claim claim, Map<String, Tensor> inputs) {
    return run(model, model, claim, inputs);
  }

  List<Partition> run(Model model, Model reference, Claim claim, Map<String, Tensor> inputs) {
    assertClose(engine(claim).run(model, inputs), Session.open(reference).run(inputs));
    return provider.partitions();
  }

  static Partition once(String... nodes) {
    return new Partition(List.of(nodes), 1);
  }

  static void assertClose(
      Map<String, ? extends Value> actual, Map<String, ? extends Value> expected) {
    expected.forEach(
        (name, tensor) -> {
          assertThat(actual.get(name)).hasToString(tensor.toString());
          assertThat(((Tensor) actual.get(name)).toDoubleArray())
              .containsExactly(((Tensor) tensor).toDoubleArray(), within(1e-5));
        });
  }
}
