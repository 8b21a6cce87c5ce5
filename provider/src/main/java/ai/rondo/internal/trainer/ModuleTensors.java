package ai.rondo.internal.trainer;

import ai.rondo.graph.Model;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells which constants of a PyTorch export were the module's own parameters or buffers. */
final class ModuleTensors {
  /** A path of attributes. The names that the older exporter makes up have a colon or a slash. */
  private static final Pattern PATH = Pattern.compile("[A-Za-z_][\\w.]*");

  /** The dynamo exporter's made-up names could be attributes, but have no dot. */
  private static final Pattern DYNAMO_MARK = Pattern.compile("val_\\d+");

  private ModuleTensors() {}

  /** Returns their names, without the running statistics; none for another producer's model. */
  static List<String> of(Model model) {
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
}
