package ai.rondo.internal.ops.recurrent;

import static ai.rondo.internal.ops.recurrent.Input.B;
import static ai.rondo.internal.ops.recurrent.Input.INITIAL_C;
import static ai.rondo.internal.ops.recurrent.Input.INITIAL_H;
import static ai.rondo.internal.ops.recurrent.Input.LENGTHS;
import static ai.rondo.internal.ops.recurrent.Input.MASK;
import static ai.rondo.internal.ops.recurrent.Input.P;
import static ai.rondo.internal.ops.recurrent.Input.R;
import static ai.rondo.internal.ops.recurrent.Input.V;
import static ai.rondo.internal.ops.recurrent.Input.W;
import static ai.rondo.internal.ops.recurrent.Input.WP;
import static ai.rondo.internal.ops.recurrent.Input.X;

import ai.rondo.internal.operator.Attributes;
import java.util.List;

/** The recurrent operators: what the driver needs to know of each. */
public enum Kind {
  RNN(1, 1),
  GRU(3, 6),
  LSTM(4, 4),
  PROJECTED_LSTM(4, 4),
  SRU(4, 4);

  /** The blocks of H rows in W. An SRU may leave out its last. */
  final int gates;

  /** The blocks of H sums that the matrix products hand to the cell for one row and step. */
  final int sums;

  Kind(int gates, int sums) {
    this.gates = gates;
    this.sums = sums;
  }

  /** Returns the inputs, by position. */
  List<Input> inputs() {
    return switch (this) {
      case RNN, GRU -> List.of(X, W, R, B, LENGTHS, INITIAL_H);
      case LSTM -> List.of(X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, P);
      case PROJECTED_LSTM -> List.of(X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, WP);
      case SRU -> List.of(X, W, B, LENGTHS, INITIAL_C, V, MASK);
    };
  }

  /** Returns the outputs, by position. */
  List<Output> outputs() {
    return switch (this) {
      case RNN, GRU -> List.of(Output.Y, Output.Y_H);
      case LSTM, PROJECTED_LSTM -> List.of(Output.Y, Output.Y_H, Output.Y_C);
      case SRU -> List.of(Output.Y, Output.Y_C, Output.C);
    };
  }

  /** Returns the operator's states, which are the first constants of {@link State}. */
  State[] states() {
    return switch (this) {
      case RNN, GRU -> new State[] {State.HIDDEN};
      case LSTM, PROJECTED_LSTM -> new State[] {State.HIDDEN, State.CELL};
      case SRU -> State.values();
    };
  }

  /** Reads the attributes that belong to the cell. */
  Cell.Factory parseCell(Attributes attributes, int directions) {
    return switch (this) {
      case RNN -> RnnCell.parse(attributes, directions);
      case GRU -> GruCell.parse(attributes, directions);
      case LSTM -> LstmCell.parse(attributes, directions);
      case PROJECTED_LSTM -> ProjectedLstmCell::new;
      case SRU -> SruCell.parse(attributes);
    };
  }
}
