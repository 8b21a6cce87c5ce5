package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The optional that holds nothing. One that holds a tensor or a sequence is just that value.
 *
 * <p>Inside a run it is a particular empty sequence, so that whatever passes sequences on passes it
 * on too. Callers never see it: they leave an input out, and find an output left out.
 */
public final class Absent {
  public static final TensorSequence VALUE = new TensorSequence(ElementType.FLOAT, List.of());

  private Absent() {}

  /** Returns whether a value is this one, and not merely an equal empty sequence. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean is(@Nullable Value value) {
    return value == VALUE;
  }
}
