package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ShapeOperators {
  private ShapeOperators() {}

  public static void register(Registry registry) {
    registry.add("Cast", Cast::cast);
    registry.add("CastLike", Cast::castLike);
    registry.add("Concat", Concat::create);
    registry.add("ConstantOfShape", Generators::constantOfShape);
    registry.add("Expand", node -> Rearrangements::expand);
    registry.add("Flatten", Views::flatten);
    registry.add("Gather", Gather::slices);
    registry.add("GatherElements", Gather::elements);
    registry.add("GatherND", Gather::tuples);
    registry.add("Identity", node -> Views::identity);
    registry.add("NonZero", node -> Generators::nonZero);
    registry.add("OneHot", Generators::oneHot);
    registry.add("Pad", Pad::create);
    registry.add("Range", node -> Generators::range);
    registry.add("Reshape", Views::reshape);
    registry.add("ReverseSequence", Rearrangements::reverseSequence);
    registry.add("ScatterElements", Scatter::elements);
    registry.add("ScatterND", Scatter::tuples);
    registry.add("Shape", Generators::shape);
    registry.add("Size", node -> Generators::size);
    registry.add("Slice", Slice::create);
    registry.add("Split", Split::create);
    registry.add("Squeeze", Views::squeeze);
    registry.add("Tile", node -> Rearrangements::tile);
    registry.add("Transpose", Rearrangements::transpose);
    registry.add("Trilu", Rearrangements::trilu);
    registry.add("Unsqueeze", Views::unsqueeze);
  }
}
