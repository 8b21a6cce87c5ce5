package ai.rondo.internal.plugin;

import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.List;

/**
 * Tells onnxruntime the operators of Rondo's domain, without which it would not load their nodes.
 * It infers a node's output types from the placeholder whose input types match, so there is one for
 * each element type.
 */
final class Placeholders {
  private Placeholders() {}

  /** Receives an operator's name, and ONNX's number for the type of each input and output. */
  interface Sink {
    void add(String name, int[] inputTypes, int[] outputTypes);
  }

  static void declare() {
    Shim.createDomain(Domains.RONDO);
    list(Shim::addPlaceholder);
  }

  /** Leaves out an operator with no input, whose type onnxruntime could not infer. */
  static void list(Sink sink) {
    String prefix = Domains.own("");
    for (String operator : Schemas.operators()) {
      Schema schema = operator.startsWith(prefix) ? Schemas.versions(operator).get(0) : null;
      if (schema != null && !schema.inputs().isEmpty()) {
        for (ElementType type : schema.input(0).types()) {
          sink.add(
              operator.substring(prefix.length()),
              codes(schema.inputs(), type),
              codes(schema.outputs(), type));
        }
      }
    }
  }

  private static int[] codes(List<Schema.Parameter> parameters, ElementType dataType) {
    return parameters.stream()
        .mapToInt(parameter -> type(parameter, dataType).onnxCode())
        .toArray();
  }

  private static ElementType type(Schema.Parameter parameter, ElementType dataType) {
    if (!parameter.types().contains(dataType)) {
      return parameter.types().iterator().next();
    }
    // What a forward operator saves for its gradient is never rounded to half precision.
    return parameter.name().equals("Saved") && Storage.isHalf(dataType)
        ? ElementType.FLOAT
        : dataType;
  }
}
