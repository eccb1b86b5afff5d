/* Density linkage on a matrix of distances that lies outside the program.
   julei sas examples/cities.sas --data miles=examples/us_cities.csv */
title 'Miles between ten US cities';

proc cluster data=miles(type=distance) method=density k=3;
  id City;
run;
