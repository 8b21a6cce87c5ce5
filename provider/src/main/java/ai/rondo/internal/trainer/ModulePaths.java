package ai.rondo.internal.trainer;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.onnx.NodeProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Recovers what weights were called before export. Exporters rename those that they transpose or
 * join, to {@code onnx::MatMul_218} or {@code val_27}, but leave each node its module's path.
 */
final class ModulePaths {
  /** PyTorch's dynamo exporter lists a node's modules, outermost first, and then the node. */
  private static final String SCOPES = "pkg.torch.onnx.name_scopes";

  private static final Pattern QUOTED = Pattern.compile("'([^']*)'");

  private ModulePaths() {}

  /** Returns the path of a node's module, such as {@code encoder.layers.0}. */
  static Optional<String> of(Node node) {
    return fromMetadata(node).or(() -> fromName(node.name()));
  }

  /** Returns the path that the node's metadata gives, which is the same for each call. */
  static Optional<String> fromMetadata(Node node) {
    List<String> scopes =
        QUOTED
            .matcher(NodeProperties.of(node).getOrDefault(SCOPES, ""))
            .results()
            .map(match -> match.group(1))
            .toList();
    return scopes.size() < 2
        ? Optional.empty()
        : Optional.of(scopes.get(scopes.size() - 2)).filter(path -> !path.isEmpty());
  }

  /** Reads a name such as {@code /encoder/net/net.0/Gemm}, where a list's items repeat its name. */
  private static Optional<String> fromName(String name) {
    List<String> parts = new ArrayList<>();
    for (String part : name.substring(0, name.lastIndexOf('/') + 1).split("/", -1)) {
      if (!parts.isEmpty() && part.startsWith(parts.get(parts.size() - 1) + ".")) {
        parts.remove(parts.size() - 1);
      }
      if (!part.isEmpty()) {
        parts.add(part);
      }
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(".", parts));
  }

  /** Returns what PyTorch calls the parameter that a node takes at this input. */
  static String parameterName(Node node, int input) {
    if (Recurrence.isStandard(node) && input < 3) {
      return input == 1 ? "weight_ih" : "weight_hh";
    }
    return node.operator().equals("Add") || input >= 2 ? "bias" : "weight";
  }
}
