package ai.rondo.internal.trainer;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.onnx.NodeProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Recovers what weights were called before export. Exporters rename those that they transpose or
 * join, to {@code onnx::MatMul_218} or {@code val_27}, but leave each node its module's path.
 */
final class ModulePaths {
  /** PyTorch's dynamo exporter lists a node's modules, outermost first, and then the node. */
  private static final String SCOPES = "pkg.torch.onnx.name_scopes";

  private static final Pattern QUOTED = Pattern.compile("'([^']*)'");

  /** A path of attributes. The names that the older exporter makes up have a colon or a slash. */
  private static final Pattern PATH = Pattern.compile("[A-Za-z_][\\w.]*");

  /** The dynamo exporter's made-up names could be attributes, but have no dot. */
  private static final Pattern DYNAMO_MARK = Pattern.compile("val_\\d+");

  private ModulePaths() {}

  /**
   * Returns the constants of a PyTorch export that were the module's own parameters or buffers,
   * without the running statistics. Another producer's model has none.
   */
  static List<String> tensorsOf(Model model) {
    if (!model.metadata().producerName().equals("pytorch")) {
      return List.of();
    }
    Set<String> names = model.graph().initializers().keySet();
    boolean dynamo = names.stream().anyMatch(DYNAMO_MARK.asMatchPredicate());
    return names.stream()
        .filter(PATH.asMatchPredicate())
        .filter(name -> !dynamo || name.contains("."))
        .filter(name -> !name.endsWith("running_mean") && !name.endsWith("running_var"))
        .toList();
  }

  /** Returns the path of a node's module, such as {@code encoder.layers.0}, or "" for none. */
  static String of(Node node) {
    String path = fromMetadata(node);
    return path.isEmpty() ? fromName(node.name()) : path;
  }

  /** Returns the path that the node's metadata gives, which is the same for each call, or "". */
  static String fromMetadata(Node node) {
    List<String> scopes =
        QUOTED
            .matcher(NodeProperties.of(node).getOrDefault(SCOPES, ""))
            .results()
            .map(match -> match.group(1))
            .toList();
    return scopes.size() < 2 ? "" : scopes.get(scopes.size() - 2);
  }

  /** Reads a name such as {@code /encoder/net/net.0/Gemm}, where a list's items repeat its name. */
  private static String fromName(String name) {
    List<String> parts = new ArrayList<>();
    for (String part : name.substring(0, name.lastIndexOf('/') + 1).split("/", -1)) {
      if (!parts.isEmpty() && part.startsWith(parts.get(parts.size() - 1) + ".")) {
        parts.remove(parts.size() - 1);
      }
      if (!part.isEmpty()) {
        parts.add(part);
      }
    }
    return String.join(".", parts);
  }

  /** Returns what PyTorch calls the parameter that a node takes at this input. */
  static String parameterName(Node node, int input) {
    if (Recurrence.isStandard(node) && input < 3) {
      return input == 1 ? "weight_ih" : "weight_hh";
    }
    return node.operator().equals("Add") || input >= 2 ? "bias" : "weight";
  }
}
