package ai.rondo.internal.operator;

import ai.rondo.graph.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The factories of operators, by name. A factory handles every version that has a schema. */
public final class Registry {
  private final Map<String, Operator.Factory> factories = new HashMap<>();

  /** Adds an operator, named as {@link Node#operator} does. */
  public void add(String operator, Operator.Factory factory) {
    if (factories.put(operator, factory) != null) {
      throw new IllegalStateException(operator + " is registered twice");
    }
  }

  public Operator.@Nullable Factory find(String operator) {
    return factories.get(operator);
  }

  public Set<String> operators() {
    return new TreeSet<>(factories.keySet());
  }
}
