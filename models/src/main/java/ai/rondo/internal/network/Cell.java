package ai.rondo.internal.network;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of recurrent layer. */
public enum Cell {
  RNN(0),
  GRU(1, 0, 2),
  LSTM(0, 3, 1, 2),
  SRU;

  private final List<Integer> pytorchGates;

  Cell(Integer... pytorchGates) {
    this.pytorchGates = List.of(pytorchGates);
  }

  /** Returns the cell of PyTorch that has this many gates. */
  public static Optional<Cell> withGates(int gates) {
    return Stream.of(RNN, GRU, LSTM).filter(cell -> cell.gates() == gates).findFirst();
  }

  /** Returns the number of blocks of H rows in R, which SRU doesn't have. */
  public int gates() {
    return pytorchGates.size();
  }

  /** Returns where PyTorch keeps the row that ONNX has at this position. */
  public int pytorchRow(int row, int hidden) {
    return pytorchGates.get(row / hidden) * hidden + row % hidden;
  }

  /** Returns the names of the states, in the order of the operator's inputs and outputs. */
  public List<String> states() {
    return switch (this) {
      case RNN, GRU -> List.of("h");
      case LSTM -> List.of("h", "c");
      case SRU -> List.of("c");
    };
  }
}
