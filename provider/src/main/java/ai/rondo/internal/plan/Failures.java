package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.error.UnsupportedModelException;
import org.jspecify.annotations.Nullable;

/** Puts the place of a failure in front of its message. */
public final class Failures {
  private Failures() {}

  static boolean isOutOfMemory(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof OutOfMemoryError || isOutOfMemory(failure.getCause()));
  }

  /** Returns one of Rondo's exceptions, of the failure's own kind if it is one. */
  public static RondoException at(String place, Throwable failure) {
    String message = place + ": " + failure.getMessage();
    if (failure instanceof UnsupportedModelException unsupported) {
      return new UnsupportedModelException(
          unsupported.problems().stream().map(problem -> place + ": " + problem).toList());
    }
    if (failure instanceof InvalidDataException) {
      return new InvalidDataException(message, failure);
    }
    if (failure instanceof InvalidModelException) {
      return new InvalidModelException(message, failure);
    }
    if (failure instanceof LimitExceededException) {
      return new LimitExceededException(message, failure);
    }
    if (failure instanceof RunCancelledException) {
      return new RunCancelledException(message, failure);
    }
    if (failure instanceof OutOfMemoryError) {
      return new LimitExceededException(
          place + ": the Java heap is too small; raise -Xmx", failure);
    }
    if (failure instanceof StackOverflowError) {
      return new LimitExceededException(
          place + ": the model nests too deeply for this thread's stack", failure);
    }
    return new RondoException(
        failure instanceof RondoException ? message : place + ": failed with " + failure, failure);
  }
}
