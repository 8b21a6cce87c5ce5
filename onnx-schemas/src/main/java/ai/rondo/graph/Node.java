package ai.rondo.graph;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One use of an operator. An empty input or output name marks an optional one that is left out.
 *
 * @param name the node's name, which may be empty
 * @param domain the operator's domain; {@code ""} is the standard one
 * @param opType the operator's name
 * @param overload picks among model-local functions of that name; usually empty
 * @param inputs the names of the values that it reads
 * @param outputs the names of the values that it defines
 * @param attributes its attributes, by name
 * @param extras everything else that the file held
 */
public record Node(
    String name,
    String domain,
    String opType,
    String overload,
    List<String> inputs,
    List<String> outputs,
    Map<String, Attribute> attributes,
    Extras extras) {
  /** Copies the collections. */
  public Node {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    attributes =
        attributes.isEmpty()
            ? Map.of()
            : Collections.unmodifiableMap(new LinkedHashMap<>(attributes));
  }

  /** Returns an unnamed node. Write an operator of another domain as {@code ai.rondo::SRU}. */
  public static Node of(String operator, List<String> inputs, List<String> outputs) {
    int split = operator.lastIndexOf("::");
    String domain = split < 0 ? "" : operator.substring(0, split);
    String opType = split < 0 ? operator : operator.substring(split + 2);
    return new Node("", domain, opType, "", inputs, outputs, Map.of(), Extras.none());
  }

  /** Returns the operator as {@link #of} takes it: {@code LSTM} or {@code ai.rondo::SRU}. */
  public String operator() {
    return domain.isEmpty() ? opType : domain + "::" + opType;
  }

  /** Returns an input's name, or {@code ""} if it is left out. */
  public String input(int index) {
    return index < inputs.size() ? inputs.get(index) : "";
  }

  /** Returns an output's name, or {@code ""} if it is left out. */
  public String output(int index) {
    return index < outputs.size() ? outputs.get(index) : "";
  }

  /** Returns how messages name this node, such as {@code LSTM "encoder"}. */
  public String label() {
    if (!name.isEmpty()) {
      return operator() + " \"" + name + "\"";
    }
    for (String output : outputs) {
      if (!output.isEmpty()) {
        return operator() + " (output \"" + output + "\")";
      }
    }
    return operator();
  }

  /** Returns a copy with another name. */
  public Node withName(String name) {
    return new Node(name, domain, opType, overload, inputs, outputs, attributes, extras);
  }

  /** Returns a copy with other inputs. */
  public Node withInputs(List<String> inputs) {
    return new Node(name, domain, opType, overload, inputs, outputs, attributes, extras);
  }

  /** Returns a copy with other outputs. */
  public Node withOutputs(List<String> outputs) {
    return new Node(name, domain, opType, overload, inputs, outputs, attributes, extras);
  }

  /** Returns a copy with other attributes. */
  public Node withAttributes(Map<String, Attribute> attributes) {
    return new Node(name, domain, opType, overload, inputs, outputs, attributes, extras);
  }

  /** Returns a copy with one attribute set. */
  public Node withAttribute(String attributeName, Attribute value) {
    Map<String, Attribute> changed = new LinkedHashMap<>(attributes);
    changed.put(attributeName, value);
    return withAttributes(changed);
  }
}
