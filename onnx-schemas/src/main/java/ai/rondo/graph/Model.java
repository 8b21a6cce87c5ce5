package ai.rondo.graph;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An ONNX model.
 *
 * @param irVersion the version of the file format
 * @param opsets the imported version of each operator domain; the standard domain is {@code ""}
 * @param graph the main graph
 * @param functions the model-local functions
 * @param metadata what the model says about itself
 * @param extras everything else that the file held
 */
public record Model(
    long irVersion,
    Map<String, Integer> opsets,
    Graph graph,
    List<LocalFunction> functions,
    Metadata metadata,
    Extras extras) {
  /** Copies the collections. */
  public Model {
    opsets = Collections.unmodifiableMap(new LinkedHashMap<>(opsets));
    functions = List.copyOf(functions);
  }

  /** Returns a model of IR version 10 around a graph written for one standard opset. */
  public static Model of(Graph graph, int opset) {
    return new Model(
        10,
        Map.of("", opset),
        graph,
        List.of(),
        new Metadata("Rondo", "", "", Map.of()),
        Extras.none());
  }

  /** Returns a copy with another main graph. */
  public Model withGraph(Graph graph) {
    return new Model(irVersion, opsets, graph, functions, metadata, extras);
  }

  /** Returns a copy that imports this version of a domain. */
  public Model withOpset(String domain, int version) {
    Map<String, Integer> imports = new LinkedHashMap<>(opsets);
    imports.put(domain, version);
    return new Model(irVersion, imports, graph, functions, metadata, extras);
  }

  /** Returns a copy with other model-local functions. */
  public Model withFunctions(List<LocalFunction> functions) {
    return new Model(irVersion, opsets, graph, functions, metadata, extras);
  }

  /** Returns a copy with other metadata. */
  public Model withMetadata(Metadata metadata) {
    return new Model(irVersion, opsets, graph, functions, metadata, extras);
  }
}
