package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.schema.Schema;
import ai.rondo.tensor.ElementType;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Holds the element types of a node's inputs against its schema. */
public final class InputTypes {
  private InputTypes() {}

  /** Checks each input whose type is known; {@code typeOf} gives null for the others. */
  public static void check(
      Schema schema, int inputCount, IntFunction<@Nullable ElementType> typeOf) {
    for (int i = 0; i < inputCount; i++) {
      ElementType type = typeOf.apply(i);
      if (type == null) {
        continue;
      }
      Schema.Parameter parameter = schema.input(i);
      if (!parameter.types().contains(type)) {
        throw new InvalidDataException(
            "%s has element type %s, expected one of %s"
                .formatted(parameter.name(), type, new TreeSet<>(parameter.types())));
      }
      for (int earlier = 0; earlier < i && !parameter.typeVariable().isEmpty(); earlier++) {
        ElementType bound = typeOf.apply(earlier);
        if (bound != null
            && schema.input(earlier).typeVariable().equals(parameter.typeVariable())) {
          if (bound != type) {
            throw new InvalidDataException(
                "%s has element type %s, expected %s like %s"
                    .formatted(parameter.name(), type, bound, schema.input(earlier).name()));
          }
          break;
        }
      }
    }
  }
}
