package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tensors in a checkpoint's containers, each named by the keys on the way, joined by dots. */
final class PickledTensors {
  private static final int MAX_NAME_LENGTH = 512;
  private static final int MAX_TENSORS = 100_000;

  private final Map<String, PythonObject> tensors = new LinkedHashMap<>();
  private final Map<String, String> containers = new HashMap<>();
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
  private @Nullable String module;

  PickledTensors(@Nullable Object root) {
    visit("", "", root);
  }

  /** Returns the call that would make each tensor, in the order of the file. */
  Map<String, PythonObject> tensors() {
    return tensors;
  }

  /** Returns the part of a tensor's name that leads to its dict or list, with the last dot. */
  String container(String name) {
    return containers.getOrDefault(name, "");
  }

  /** Returns the class of a whole module that was pickled, if there is one. */
  Optional<String> module() {
    return Optional.ofNullable(module);
  }

  private void visit(String parent, String key, @Nullable Object value) {
    if (value instanceof PythonObject object && isTensor(object)) {
      add(name(parent, key), object);
      containers.put(name(parent, key), parent);
    } else if (isContainer(value) && visited.add(value)) {
      // The bound on the length of a name also bounds the depth.
      String path = visited.size() == 1 ? "" : name(parent, key) + ".";
      if (value instanceof PythonObject object) {
        visitItems(path, object);
      } else {
        List<?> items = asList(value);
        for (int i = 0; i < items.size(); i++) {
          visit(path, Integer.toString(i), items.get(i));
        }
      }
    }
  }

  private void visitItems(String path, PythonObject object) {
    if (object.hasAttribute("_parameters") && object.hasAttribute("_modules")) {
      // The older format refers to a module's class from outside, and so leaves it unnamed.
      module = object.maker().isEmpty() ? "nn.Module" : object.maker();
    }
    object.items().forEach((key, item) -> visit(path, key, item));
    // Python 2 gives an OrderedDict its items as a list of pairs.
    if (object.maker().equals("collections.OrderedDict")
        && object.argument(0) instanceof List<?> pairs
        && visited.add(pairs)) {
      for (Object pair : pairs) {
        List<?> both = asList(pair);
        if (both.size() == 2 && both.get(0) instanceof String key) {
          visit(path, key, both.get(1));
        }
      }
    }
  }

  private void add(String name, PythonObject tensor) {
    boolean isParameter = tensor.maker().startsWith("torch._utils._rebuild_parameter");
    PythonObject data =
        isParameter && tensor.argument(0) instanceof PythonObject inner ? inner : tensor;
    if (tensors.put(name, data) != null) {
      throw new InvalidDataException("two of its tensors are \"" + name + "\"");
    }
    if (tensors.size() > MAX_TENSORS) {
      throw new LimitExceededException(
          "the checkpoint has more than the limit of " + MAX_TENSORS + " tensors");
    }
  }

  private static String name(String parent, String key) {
    if (parent.length() + key.length() > MAX_NAME_LENGTH) {
      throw new LimitExceededException(
          "the checkpoint has a path of keys that is longer than the limit of "
              + MAX_NAME_LENGTH
              + " characters");
    }
    return parent + key;
  }

  /** A ScriptObject holds the packed weights of a quantised recurrent module. */
  private static boolean isTensor(PythonObject object) {
    String maker = object.maker();
    return maker.startsWith("torch.")
        && (maker.contains("._rebuild_") || maker.endsWith(".ScriptObject"));
  }

  private static boolean isContainer(@Nullable Object value) {
    return value instanceof PythonObject || !asList(value).isEmpty();
  }

  /** Returns the items of a list or a tuple, and none for anything else. */
  static List<?> asList(@Nullable Object value) {
    if (value instanceof Object[] tuple) {
      return Arrays.asList(tuple);
    }
    return value instanceof List<?> list ? list : List.of();
  }
}
