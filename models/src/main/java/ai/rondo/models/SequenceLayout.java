package ai.rondo.models;

import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;

/** The order of the axes of a network's sequences: T steps, N rows of the batch and F features. */
public enum SequenceLayout {
  /** [T,N,F], the default. */
  TIME_FIRST,
  /** [N,T,F], PyTorch's {@code batch_first}. */
  BATCH_FIRST,
  /** [N,F,T], as ND4J's {@code sru} has its data. */
  TIME_LAST;

  /** Declares a sequence of float features. */
  ValueInfo declare(String name, int features) {
    String size = Integer.toString(features);
    return switch (this) {
      case TIME_FIRST -> ValueInfo.tensor(name, ElementType.FLOAT, "T", "N", size);
      case BATCH_FIRST -> ValueInfo.tensor(name, ElementType.FLOAT, "N", "T", size);
      case TIME_LAST -> ValueInfo.tensor(name, ElementType.FLOAT, "N", size, "T");
    };
  }

  Wire toTimeFirst(Wire sequence) {
    return this == TIME_LAST ? sequence.transpose(2, 0, 1) : fromTimeFirst(sequence);
  }

  Wire fromTimeFirst(Wire sequence) {
    return switch (this) {
      case TIME_FIRST -> sequence;
      case BATCH_FIRST -> sequence.transpose(1, 0, 2);
      case TIME_LAST -> sequence.transpose(1, 2, 0);
    };
  }
}
