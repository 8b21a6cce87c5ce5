package ai.rondo.internal.trainer;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.onnx.Annotations;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Recovers what weights were called before export. Exporters rename those that they transpose or
 * join, to {@code onnx::MatMul_218} or {@code val_27}, but leave each node its module's path.
 */
final class ModulePaths {
  /** PyTorch's dynamo exporter lists a node's modules, outermost first, and then the node. */
  private static final String SCOPES = "pkg.torch.onnx.name_scopes";

  private static final Pattern QUOTED = Pattern.compile("'([^']*)'");

  /**
   * A path of attributes. The names that the older exporter makes up have a colon or a first slash.
   */
  private static final Pattern PATH = Pattern.compile("[A-Za-z_]\\w*(\\.[\\w./]*)?");

  /** The names that the newer exporter, and tools that rewrite a file, make up. */
  private static final Pattern MADE_UP =
      Pattern.compile("_.*|.*__.*|([A-Z]\\w*|val)_\\d+|(ortshared|const|scalar)(ant)?(_.*)?");

  private ModulePaths() {}

  static boolean isPyTorch(Model model) {
    return model.metadata().producerName().equals("pytorch");
  }

  /** Returns whether a name is one that a module gave its tensor, such as {@code fc.bias}. */
  static boolean isAttribute(String name) {
    return PATH.matcher(name).matches() && (name.contains(".") || !MADE_UP.matcher(name).matches());
  }

  /** Returns those of a PyTorch export's constants that were the module's parameters or buffers. */
  static Set<String> attributes(Set<String> constants) {
    // The newer exporter also names constants after operators, as in "exp_1".
    boolean dynamo = constants.stream().anyMatch(name -> name.matches("val_\\d+"));
    return constants.stream()
        .filter(name -> isAttribute(name) && (!dynamo || name.contains(".")))
        .collect(Collectors.toSet());
  }

  /** Returns {@code bias} for {@code encoder.fc.bias}. */
  static String lastPart(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  /** Returns {@code encoder.fc} for {@code encoder.fc.bias}. */
  static String moduleOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  /** Returns the path of the module that first uses a constant, or "" for none. */
  static String ofConstant(String constant, WeightUses uses) {
    return uses.of(constant).stream().map(use -> of(use.node())).findFirst().orElse("");
  }

  /**
   * The older exporter calls a module {@code fc} at its first call, and {@code fc_1} at the next.
   */
  static boolean isSameModule(String first, String later) {
    return later.matches(
        Stream.of(first.split("\\.", -1))
            .map(part -> Pattern.quote(part) + "(_\\d+)?")
            .collect(Collectors.joining("\\.")));
  }

  /** Returns the items of a Python list of strings. */
  static List<String> quotedIn(String list) {
    return QUOTED.matcher(list).results().map(match -> match.group(1)).toList();
  }

  /** Returns the path of a node's module, such as {@code encoder.layers.0}, or "" for none. */
  static String of(Node node) {
    String path = fromMetadata(node);
    return path.isEmpty() ? fromName(node.name()) : path;
  }

  /** Returns the path that the node's metadata gives, which is the same for each call, or "". */
  static String fromMetadata(Node node) {
    List<String> scopes = quotedIn(Annotations.of(node).getOrDefault(SCOPES, ""));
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
