/**
 * Tests of the recurrent operators against a reference in double. The operators are in {@code ops},
 * but these tests need sessions, and must also run on the native cells. This is the lowest module
 * that has both.
 */
package ai.rondo.recurrent;
