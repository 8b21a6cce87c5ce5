package ai.rondo.internal.plugin;

import ai.rondo.graph.Node;
import ai.rondo.internal.file.Interrupts;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Workspace;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Takes one run of a partition from onnxruntime's tensors through a workspace and back. It serves
 * one run after another, and reuses its views of them while their addresses recur.
 */
final class Crossing implements BooleanSupplier {
  private final LoadedModel model;
  private final List<String> names;
  private final HostTensor[] inputs;

  /** For each input, its position among those of the fused node. */
  private final int[] positions;

  /** For each input, the address of its default value, or 0 if it has none. */
  private final long[] defaults;

  /** The inputs that have no default, which are those of the main program. */
  private final HostTensor[] required;

  private final HostTensor[] outputs;

  /** For each output of the fused node, its position among those of the model. */
  private final int[] results;

  private long terminateFlag;

  Crossing(LoadedModel model, List<String> names, Map<String, Long> defaults, Node fused) {
    this.model = model;
    this.names = names;
    inputs = names.stream().map(HostTensor::new).toArray(HostTensor[]::new);
    positions = names.stream().mapToInt(fused.inputs()::indexOf).toArray();
    this.defaults = names.stream().mapToLong(name -> defaults.getOrDefault(name, 0L)).toArray();
    required = inputsOf(model.main());
    outputs = fused.outputs().stream().map(HostTensor::new).toArray(HostTensor[]::new);
    results =
        fused.outputs().stream().mapToInt(Graphs.names(model.main().outputs())::indexOf).toArray();
  }

  private HostTensor[] inputsOf(Program program) {
    return program.inputs().stream()
        .map(input -> inputs[names.indexOf(input.name())])
        .toArray(HostTensor[]::new);
  }

  void run(long context, long flag) {
    terminateFlag = flag;
    boolean usual = true;
    for (int i = 0; i < inputs.length; i++) {
      inputs[i].at(Shim.input(context, positions[i]));
      usual &= !inputs[i].isEmpty() && !replacesDefault(i);
    }
    Program program = usual ? model.main() : Interrupts.deferringGet(this::unusualProgram);
    try (Workspace workspace = program.run(usual ? required : inputsOf(program), this)) {
      for (int i = 0; i < outputs.length; i++) {
        outputs[i].write(workspace.outputs()[results[i]], context, i);
      }
    }
  }

  private boolean replacesDefault(int input) {
    return defaults[input] != 0 && defaults[input] != inputs[input].address();
  }

  /** Returns the program for a run that has an empty input, or replaces a weight. */
  private Program unusualProgram() {
    Set<String> replaced = new HashSet<>();
    boolean empty = false;
    for (int i = 0; i < inputs.length; i++) {
      empty |= inputs[i].isEmpty();
      if (replacesDefault(i)) {
        replaced.add(names.get(i));
      }
    }
    return empty ? model.programForAnEmptyInput(replaced, null) : model.programFor(replaced, null);
  }

  /** Returns whether the caller has terminated the run. */
  @Override
  public boolean getAsBoolean() {
    return Shim.isSet(terminateFlag);
  }
}
