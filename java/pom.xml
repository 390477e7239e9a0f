<?xml version="1.0" encoding="UTF-8"?>
<!-- `make java NETCDF_JAR=...` in the repository's root builds the C library and then runs this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.github.gridpress</groupId>
  <artifactId>gridpress</artifactId>
  <version>0.2.0</version>
  <description>Lets netCDF-Java read data that gridpress compressed</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <properties>
    <!-- netCDF-Java runs on Java 8. -->
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <!-- netCDF-Java is not in Maven Central, so the build is given the absolute path of a netcdfAll jar. -->
    <dependency>
      <groupId>edu.ucar</groupId>
      <artifactId>netcdfAll</artifactId>
      <version>5</version>
      <scope>system</scope>
      <systemPath>${netcdf.jar}</systemPath>
      <optional>true</optional>
    </dependency>
    <!-- netcdfAll holds JNA too, so users of that jar need nothing else. -->
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.14.0</version>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>gridpress</finalName>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- This folder has an installation for each platform, under the name that JNA gives the platform. -->
      <resource>
        <directory>../build/java-libraries</directory>
        <targetPath>io/github/gridpress</targetPath>
        <includes>
          <include>*/lib/libgridpress.*</include>
          <include>*/lib/gridpress/libgridpress_go.*</include>
          <include>*/share/doc/gridpress/NOTICES.txt</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
    </plugins>
  </build>
</project>
