package ai.rondo.graph;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An operator that a model defines in terms of others.
 *
 * @param domain the domain of the nodes that call it
 * @param name their operator type
 * @param overload tells functions of one name apart; usually empty
 * @param inputs the names that the body gives its inputs
 * @param outputs the names that the body gives its outputs
 * @param attributeNames the attributes that have no default
 * @param attributeDefaults the attributes that have one
 * @param nodes the body
 * @param opsets the operator versions that the body is written for
 * @param extras everything else that the file held
 */
public record LocalFunction(
    String domain,
    String name,
    String overload,
    List<String> inputs,
    List<String> outputs,
    List<String> attributeNames,
    Map<String, Attribute> attributeDefaults,
    List<Node> nodes,
    Map<String, Integer> opsets,
    Extras extras) {
  /** Copies the collections. */
  public LocalFunction {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    attributeNames = List.copyOf(attributeNames);
    attributeDefaults = Collections.unmodifiableMap(new LinkedHashMap<>(attributeDefaults));
    nodes = List.copyOf(nodes);
    opsets = Collections.unmodifiableMap(new LinkedHashMap<>(opsets));
  }
}
