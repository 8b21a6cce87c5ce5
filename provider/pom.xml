<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-provider</artifactId>
  <name>Rondo provider</name>
  <description>Sessions, streams, gradients and training.</description>

  <properties>
    <module.name>ai.rondo.provider</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-ops</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
