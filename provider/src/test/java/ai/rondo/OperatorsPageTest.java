package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.compile.OperatorTable;
import ai.rondo.internal.ops.BuiltInOperators;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the table in docs/operators.md true to the registry and the schemas. */
class OperatorsPageTest {
  private static final String PAGE = "docs/operators.md";
  private static final String HEADER = "| operator | versions | element types |\n|---|---|---|\n";

  @Test
  void theTableListsEveryStandardOperator() throws IOException {
    // Maven runs tests in the module's folder, and other runners in the project's.
    Path page = Files.exists(Path.of(PAGE)) ? Path.of(PAGE) : Path.of("..", PAGE);
    String text = Files.readString(page).replace("\r\n", "\n");
    assertThat(text).contains(HEADER);
    String table =
        text.substring(text.indexOf(HEADER) + HEADER.length())
            .lines()
            .takeWhile(line -> line.startsWith("|"))
            .collect(Collectors.joining("\n"));
    Set<String> operators = new TreeSet<>(Schemas.operators());
    assertThat(operators)
        .filteredOn(operator -> BuiltInOperators.find(operator) == null)
        .containsExactlyElementsOf(
            operators.stream().filter(OperatorTable::needsNoFactory).toList());
    operators.removeIf(operator -> operator.startsWith("ai.rondo::"));
    assertThat(table)
        .isEqualTo(
            operators.stream().map(OperatorsPageTest::row).collect(Collectors.joining("\n")));
  }

  private static String row(String operator) {
    List<Schema> versions = Schemas.versions(operator);
    assertThat(versions).as("the schemas of %s", operator).isNotEmpty();
    Schema newest = versions.get(versions.size() - 1);
    // The data is the first parameter, unless that is only a condition, a shape or the like.
    Schema.Parameter data =
        switch (operator) {
          case "Constant",
              "ConstantOfShape",
              "If",
              "Loop",
              "OneHot",
              "SequenceEmpty",
              "Where",
              "BlackmanWindow",
              "HammingWindow",
              "HannWindow",
              "MelWeightMatrix" ->
              newest.outputs().get(0);
          default ->
              operator.contains("::") || newest.inputs().isEmpty()
                  ? newest.outputs().get(0)
                  : newest.inputs().get(0);
        };
    String types =
        data.types().size() == ElementType.values().length
            ? "all"
            : data.types().equals(EnumSet.complementOf(EnumSet.of(ElementType.STRING)))
                ? "all but string"
                : join(data.types().stream().sorted());
    return "| `"
        + operator
        + "` | "
        + join(versions.stream().map(Schema::version))
        + " | "
        + types
        + " |";
  }

  private static String join(Stream<?> items) {
    return items.map(String::valueOf).collect(Collectors.joining(", "));
  }
}
