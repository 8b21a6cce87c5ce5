package ai.rondo.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Precision;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Model;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds public models in 16-bit integers against the outputs that onnxruntime gives in float. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class PublicPrecisionTest {
  static Stream<Path> models() {
    return Stream.of("real", "deployed", "public")
        .flatMap(
            name -> ConformanceCase.find(Path.of(System.getProperty("rondo.cases"), name)).stream())
        .map(ConformanceCase::folder);
  }

  @ParameterizedTest
  @MethodSource("models")
  void everyOutputIsWithinThreeThousandthsOfItsLargestValue(Path folder) {
    Model model = ModelFiles.read(folder.resolve(CaseFiles.MODEL));
    Session session = Session.open(model, SessionOptions.defaults().withPrecision(Precision.INT16));
    assertThat(CaseFiles.dataSets(folder)).isNotEmpty();
    for (Path set : CaseFiles.dataSets(folder)) {
      Map<String, Value> outputs =
          session.runValues(CaseFiles.inputs(set, model.graph()), RunOptions.defaults());
      new Tolerance(0, 0)
          .compare(outputs, CaseFiles.outputs(set, model.graph()))
          .forEach(
              (name, found) ->
                  assertThat(found.relativeError()).as(name).isLessThanOrEqualTo(3e-3));
    }
  }
}
